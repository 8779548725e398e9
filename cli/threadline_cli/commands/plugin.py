"""`threadline plugin`."""

from __future__ import annotations

from pathlib import Path

import click

from threadline_cli.options import PATH


@click.group("plugin", short_help="Install the connector for a CAT tool.")
def command() -> None:
    """Install the connector for a CAT tool.

    Trados, memoQ, Wordfast and Weblate need none of ours: see `threadline serve`.
    """


@command.command()
@click.option(
    "--config-dir", type=PATH, metavar="FOLDER", help="OmegaT's configuration, if not in its usual place."
)
def omegat(config_dir: Path | None) -> None:
    """Install the connector in OmegaT 3.6 or later."""
    from threadline_plugin.omegat import install

    click.echo(f"Installed {install(config_dir)}.\nRun `threadline serve`, and start OmegaT again.")
