"""Messages and progress, on standard error."""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import click

from threadline.events import Event, Listener, Notice, Progress

_LOG_EVERY_S = 15


def printable(text: str) -> str:
    """Returns the text without control characters, which could steer the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}" if number == 1 else f"{number:,} {thing}s"


def say(line: str) -> None:
    click.echo(printable(line), file=sys.stderr)


def show_notice(event: Event) -> None:
    if isinstance(event, Notice):
        say(event.message)


@contextmanager
def listener() -> Iterator[Listener]:
    """Shows notices, and progress as a bar on a terminal or as a line now and then in a log."""
    with ExitStack() as shown:
        report = _bar(shown) if sys.stderr.isatty() else _log()
        yield (
            lambda event: (
                report(event.done, event.total) if isinstance(event, Progress) else show_notice(event)
            )
        )


def _bar(shown: ExitStack) -> Callable[[int, int], None]:
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.SpinnerColumn(),
        "Translating",
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TimeRemainingColumn(),
    )
    bar = rich.Progress(*columns, console=Console(stderr=True), transient=True, speed_estimate_period=300)
    task = bar.add_task("")

    def report(done: int, total: int) -> None:
        if not bar.live.is_started:
            shown.enter_context(bar)
        bar.update(task, completed=done, total=total)

    return report


def _log() -> Callable[[int, int], None]:
    last = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last
        if done and time.monotonic() - last >= _LOG_EVERY_S:
            last = time.monotonic()
            say(f"Translated {done:,} of {total:,}")

    return report
