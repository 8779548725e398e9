"""`threadline serve`."""

from __future__ import annotations

import signal
from pathlib import Path
from typing import Any

import click

from threadline_cli import display
from threadline_cli.options import PATH, GroupedCommand, shared
from threadline_plugin import DEFAULT_WAIT_S


@click.command(
    "serve", cls=GroupedCommand, short_help="Serve suggestions to CAT tools, and the browser page."
)
@click.argument("inputs", nargs=-1, type=PATH, metavar="[DOCUMENT|FOLDER]...")
@click.option("--port", type=click.IntRange(0, 65535), default=8500, metavar="N", help="Default: 8500.")
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="Default: 127.0.0.1. On a network address, every route needs the token.",
)
@click.option(
    "--wait",
    "wait_s",
    type=click.FloatRange(0.1),
    default=DEFAULT_WAIT_S,
    metavar="SECONDS",
    help=f"How long a tool is kept waiting for the model. Default: {DEFAULT_WAIT_S}.",
)
@click.option("--open", "open_browser", is_flag=True, help="Open the page in the browser.")
@shared()
def command(
    inputs: tuple[Path, ...], host: str, port: int, wait_s: float, open_browser: bool, **given: Any
) -> None:
    """Serve OmegaT, Trados, memoQ, Wordfast, Weblate and the browser page.

    Name the documents or folders that you work on, so that a tool that sends one segment at a time gets
    their context. OmegaT sends its own.
    """
    from threadline_plugin.server import serve

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stops as cleanly as with Ctrl-C
    serve(
        inputs,
        given,
        host=host,
        port=port,
        wait_s=wait_s,
        open_browser=open_browser,
        emit=display.show_notice,
    )
