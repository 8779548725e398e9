"""`threadline terms`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from threadline_cli import display
from threadline_cli.options import PATH, GroupedCommand, shared


@click.command(
    "terms", cls=GroupedCommand, short_help="List a job's names and terms, to approve as a glossary."
)
@click.argument("inputs", nargs=-1, required=True, type=PATH)
@click.option("-o", "--output", type=PATH, help="A .csv or .tbx file. Default: manual.terms.de.csv.")
@click.option("--untranslated", is_flag=True, help="Leave the translations empty; needs no model.")
@click.option("--force", is_flag=True, default=None, help="Replace the output, whatever it holds.")
@shared("Languages", "References", "Model", "Reading")
def command(inputs: tuple[Path, ...], output: Path | None, untranslated: bool, **given: Any) -> None:
    """Write the names and terms that recur in the inputs, each with a proposed translation."""
    from threadline.files.terms import export_terms
    from threadline.job.engine import Engine
    from threadline.settings import load_options

    with Engine(load_options(inputs, **given), display.show_notice) as engine:
        written, terms = export_terms(engine, inputs, output, translate=not untranslated)
    click.echo(
        f"Wrote {len(terms):,} terms to {written}. Correct them, and give the file back with --glossary."
    )
