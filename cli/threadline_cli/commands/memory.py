"""`threadline memory`: look inside translation memories."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path

import click

from threadline_cli.display import printable, say, show_notice
from threadline_cli.options import PATH

_from = click.option("--from", "source", metavar="LANG", help="Source language. Default: the memory's own.")
_to = click.option("--to", "target", metavar="LANG", help="Target language. Default: the only other one.")
_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


@click.group("memory")
def command() -> None:
    """Search translation memories, or see what they hold."""


@command.command()
@click.argument("text")
@click.option(
    "--tm", "paths", type=PATH, multiple=True, required=True, help="A TMX or Trados file, or a folder."
)
@_from
@_to
@click.option(
    "--limit", type=click.IntRange(1, 1000), default=5, show_default=True, help="Most matches to show."
)
@click.option(
    "--minimum",
    type=click.IntRange(0, 100),
    default=50,
    show_default=True,
    help="Lowest percentage; 0 finds any unit that shares a word.",
)
@_json
def search(
    text: str,
    paths: tuple[Path, ...],
    source: str | None,
    target: str | None,
    limit: int,
    minimum: int,
    as_json: bool,
) -> None:
    """Show the matches for TEXT, best first; if there are none, the units that contain it."""
    from threadline.cache.folders import cache_folder
    from threadline.memory.info import implied_pair
    from threadline.memory.memory import Memory
    from threadline_formats.text.languages import typed
    from threadline_formats.text.placeholders import protect
    from threadline_formats.text.segment import content, plain

    pair = implied_pair(paths[0], source and typed(source), target and typed(target))
    memory = Memory.open(paths, *pair, cache_folder(), show_notice)
    for warning in memory.warnings:
        say(f"Warning: {warning}")
    matches = memory.lookup(protect(content([text])), limit=limit, minimum=minimum)
    if as_json:
        click.echo(
            json.dumps([{**vars(m), "source": plain(m.source), "target": plain(m.target)} for m in matches])
        )
        return
    for match in matches:
        remark = "  (the memory has differing translations)" if match.conflict else ""
        click.echo(
            printable(f"{match.percent:3}%  {plain(match.source)}{remark}\n      {plain(match.target)}")
        )
    if not matches:
        units = memory.concordance(text, limit)
        more = " These contain it:" if units else ""
        say(f"No match of {minimum}% or more in {len(memory):,} units.{more}")
        for unit in units:
            click.echo(printable(f"   -  {plain(unit.source)}\n      {plain(unit.target)}"))


@command.command()
@click.argument("paths", metavar="MEMORY...", type=PATH, nargs=-1, required=True)
@_from
@_to
@_json
def info(paths: tuple[Path, ...], source: str | None, target: str | None, as_json: bool) -> None:
    """Show the languages of each memory, and how many units it has."""
    from threadline.memory.info import summarise
    from threadline_formats.text.languages import typed

    summaries = summarise(paths, source and typed(source), target and typed(target))
    if as_json:
        click.echo(json.dumps([asdict(summary) for summary in summaries], default=str))
        return
    for summary in summaries:
        languages = ", ".join(f"{code} ({count:,})" for code, count in summary.languages.items())
        click.echo(printable(f"{summary.path}\n  Languages: {languages or 'none'}"))
        if pair := summary.pair:
            click.echo(f"  Units from {pair.source_language} into {pair.target_language}: {pair.units:,}")
            if pair.examples_only:
                click.echo(
                    f"  Of those, examples only (unreviewed, or another region's): {pair.examples_only:,}"
                )
            if pair.broken:
                click.echo(f"  Broken, and skipped: {pair.broken:,}")
            if pair.is_cut_short:
                click.echo("  The file is cut short or damaged at its end.")
