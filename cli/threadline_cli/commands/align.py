"""`threadline align`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from threadline_cli.commands.convert import show
from threadline_cli.options import PATH, GroupedCommand, shared


@click.command("align", cls=GroupedCommand, short_help="Make a memory from a document and its translation.")
@click.argument("source", type=PATH)
@click.argument("target", type=PATH)
@click.option("-o", "--output", type=PATH, metavar="FILE.tmx", help="Default: TARGET's name, as TMX.")
@click.option("--from", "source_language", metavar="LANG", help="Language of SOURCE. Default: guessed.")
@click.option("--to", "target_language", metavar="LANG", help="Language of TARGET. Default: guessed.")
@click.option(
    "--min-confidence", type=int, metavar="PERCENT", help="Withhold pairs below this; 51 to 100. Default: 90."
)
@click.option("--force", is_flag=True, help="Replace the output, whatever it holds.")
@shared("Reading")
def command(source: Path, target: Path, output: Path | None, **given: Any) -> None:
    """Pair the sentences of a document with those of its translation, and write them as TMX."""
    from threadline.conversion import align_files

    show(align_files(source, target, output, **given))
