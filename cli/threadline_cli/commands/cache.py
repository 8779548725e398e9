"""`threadline cache`."""

from __future__ import annotations

from datetime import date
from pathlib import Path

import click

from threadline_cli.display import printable
from threadline_cli.options import PATH


@click.group("cache", invoke_without_command=True, short_help="Show or clear what is kept between runs.")
@click.pass_context
def command(context: click.Context) -> None:
    """Show or clear the journal of translations, and the memory indexes."""
    if context.invoked_subcommand is None:
        context.invoke(show)


@command.command()
def show() -> None:
    """List what is kept, by document."""
    from threadline.housekeeping import contents

    held = contents()
    click.echo(f"Cache folder: {held.folder}")
    for each in held.journal:
        until = date.fromtimestamp(each.expires)
        click.echo(printable(f"{each.entries:9,} entries until {until}  {each.document or '(no file)'}"))
    for name, size in held.sizes.items():
        click.echo(f"{size / 1e6:9,.1f} MB of {name}")
    if not held.journal and not held.sizes:
        click.echo("Nothing is kept.")


@command.command()
@click.argument("documents", nargs=-1, type=PATH)
@click.option("--models", is_flag=True, help="Remove converted models too.")
def clear(documents: tuple[Path, ...], models: bool) -> None:
    """Remove what is kept of these documents, memories or folders, or all text if none is named."""
    from threadline import housekeeping

    for document in documents or (None,):
        removed = housekeeping.clear(document, models)
        click.echo(
            f"Removed {removed:,} journal entries"
            + (printable(f" of {document}.") if document else ", and all indexes.")
        )
