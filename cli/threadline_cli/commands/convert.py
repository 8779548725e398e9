"""`threadline convert`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from threadline_cli import display
from threadline_cli.options import PATH, GroupedCommand, shared

if TYPE_CHECKING:
    from threadline_formats.convert.request import Report


@click.command("convert", cls=GroupedCommand, short_help="Move work between documents, XLIFF, TMX and PO.")
@click.argument("source", metavar="INPUT", type=PATH)
@click.argument("output", type=PATH)
@click.option("--from", "source_language", metavar="LANG", help="Source language, if the file does not say.")
@click.option("--to", "target_language", metavar="LANG", help="Target language, if the file does not say.")
@click.option("--original", type=PATH, metavar="FILE", help="What to merge into. Default: beside the input.")
@click.option(
    "--xliff-version",
    type=click.Choice(["1.2", "2.1"]),
    help="Default: 1.2, or from XLIFF the other version.",
)
@click.option("--copy-source", is_flag=True, help="Fill empty XLIFF targets with the source, for OmegaT.")
@click.option("--drafts", is_flag=True, help="Put unconfirmed drafts into the TMX too, marked as such.")
@click.option("--review", is_flag=True, help="Write an XLIFF as a two-column DOCX table for a client.")
@click.option("--force", is_flag=True, help="Replace the output, whatever it holds.")
@shared("Reading")
def command(source: Path, output: Path, **given: Any) -> None:
    """Convert INPUT into the kind of file that OUTPUT names. No model is used.

    \b
    threadline convert manual.docx manual.xlf --from en --to de
    threadline convert manual.xlf manual.de.docx
    threadline convert manual.xlf memory.tmx

    Exits with 1 if the output was written but some segments need attention, and 2 for bad input.
    """
    from threadline.conversion import convert_file

    show(convert_file(source, output, **given))


def show(report: Report) -> None:
    click.echo(display.printable(f"{report.output}: {report.summary}"))
    for warning in report.warnings:
        display.say(f"Warning: {warning}")
    for problem in report.problems:
        display.say(problem)
    if report.problems:
        raise SystemExit(1)
