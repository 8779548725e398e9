"""The `threadline` command."""

from __future__ import annotations

import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from threadline_cli.display import say
from threadline_formats.errors import ThreadlineError
from threadline_formats.garbage import collected_rarely

COMMANDS = (
    "translate",
    "terms",
    "convert",
    "align",
    "check",
    "clean",
    "serve",
    "plugin",
    "memory",
    "evaluate",
    "cache",
)
BAD_INPUT, INTERRUPTED = 2, 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"threadline_cli.commands.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and "." in args[0] and not ctx.resilient_parsing:
            ctx.fail(f"Name a command first, as in: threadline translate {args[0]}")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        from threadline_formats.files import named_os_errors

        try:
            with named_os_errors():
                return super().invoke(ctx)
        except ThreadlineError as error:
            say(f"Error: {error}")
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            say("\nInterrupted. What was translated is kept: the same command goes on from there.")
            ctx.exit(INTERRUPTED)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="threadline")
def threadline() -> None:
    """Translate XLIFF, DOCX, subtitles and TMX, with the whole document and your memories as context."""


@collected_rarely()
def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # Windows gives a pipe a legacy code page, which holds few of the world's letters.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        threadline(prog_name="threadline")
    finally:
        gc.freeze()
