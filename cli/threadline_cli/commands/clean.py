"""`threadline clean`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from threadline_cli import display
from threadline_cli.options import PATH


@click.command("clean", short_help="Remove Threadline's notes, and leave other people's.")
@click.argument("file", type=PATH)
@click.option("-o", "--output", type=PATH, help="Default: manual.de.clean.docx beside the input.")
@click.option("--in-place", is_flag=True, help="Change the file itself.")
@click.option("--force", is_flag=True, default=None, help="Replace the output, whatever it holds.")
@click.option("--encoding", metavar="NAME", help="Of a text file, if detection is wrong.")
def command(file: Path, output: Path | None, in_place: bool, **given: Any) -> None:
    """Write FILE again without Threadline's notes and flags."""
    from threadline.files.clean import clean_file
    from threadline.settings import load_options

    cleaned = clean_file(file, output, load_options([file], **given), in_place)
    click.echo(
        display.printable(f"Wrote {cleaned.output}, without {display.counted(cleaned.removed, 'note')}.")
    )
    for warning in cleaned.warnings:
        display.say(f"Warning: {warning}")
