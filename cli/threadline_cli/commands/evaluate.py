"""`threadline evaluate`."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from threadline_cli import display
from threadline_cli.options import PATH, GroupedCommand, shared


@click.command(
    "evaluate", cls=GroupedCommand, short_help="Compare methods on a file that is already translated."
)
@click.argument("inputs", nargs=-1, required=True, type=PATH)
@click.option(
    "--methods",
    default="sentence,window,graph",
    show_default=True,
    metavar="METHOD,...",
    help="The first is the baseline. Add :paper for a method as published, as in cap:paper.",
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Use only the first N segments.")
@click.option("--swap", is_flag=True, help="Translate the file's targets into its source language.")
@click.option("--save", type=PATH, metavar="FOLDER", help="Keep each method's translations and costs there.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@shared("Languages", "References", "Model", "Method details")
def command(
    inputs: tuple[Path, ...],
    methods: str,
    limit: int | None,
    swap: bool,
    save: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Hide the translations in XLIFF, TMX or JSONL files, translate with each method, and score the results.

    The tested segments are kept out of the memories, which may be JSONL files too.
    """
    from threadline.evaluation.experiment import evaluate
    from threadline.evaluation.table import as_markdown
    from threadline.settings import load_options

    options = load_options(inputs, method="graph", **given)
    with display.listener() as emit:
        comparison = evaluate(
            inputs, methods.split(","), options, limit=limit, swap=swap, save=save, emit=emit
        )
    click.echo(json.dumps(asdict(comparison), indent=2) if as_json else as_markdown(comparison))
