"""`threadline translate`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import click

from threadline_cli import display
from threadline_cli.options import GROUPS, PATH, GroupedCommand, shared


@click.command(
    "translate", cls=GroupedCommand, short_help="Translate files and write the result back in their format."
)
@click.argument("inputs", nargs=-1, required=True, type=PATH)
@click.option(
    "-o", "--output", type=PATH, help="A file or a folder. Default: manual.de.docx beside the input."
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@shared("Job", *GROUPS)
def command(inputs: tuple[Path, ...], output: Path | None, as_json: bool, **given: Any) -> None:
    """Translate XLIFF, DOCX, subtitle or TMX files, or folders of them.

    Exits with 0 if every open segment was translated, 1 if some were not, and 2 for bad input.
    """
    from threadline.files.translate import translate_files
    from threadline.job.engine import Engine
    from threadline.settings import load_options
    from threadline_cli import summary

    with display.listener() as emit, Engine(load_options(inputs, **given), emit) as engine:
        result = translate_files(engine, inputs, output)
    if as_json:
        click.echo(json.dumps(summary.as_json(result), ensure_ascii=False, indent=2))
    else:
        click.echo(display.printable("\n".join(summary.as_lines(result, result.report))))
    for line in summary.complaints(result):
        display.say(line)
    lacks_report = engine.options.report and not result.report
    if not result.is_estimate and (lacks_report or not result.is_complete):
        raise SystemExit(1)
