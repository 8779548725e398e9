"""The public functions. Their keyword options are the command line's, with underscores for dashes."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from threadline.events import Event, Listener, Notice, ignore
from threadline.files import translate
from threadline.job.engine import Engine
from threadline.models.errors import EndpointError
from threadline.results import JobResult, SegmentResult
from threadline.segments.nodes import SourceDocument
from threadline.settings import load_options
from threadline_formats.errors import ThreadlineError
from threadline_formats.files import named_os_errors
from threadline_formats.garbage import collected_rarely
from threadline_formats.text.placeholders import protect
from threadline_formats.text.segment import Segment, content

Location = str | os.PathLike[str]

_log = logging.getLogger("threadline")


@collected_rarely()
@named_os_errors()
def translate_file(
    path: Location | Sequence[Location],
    output: Location | None = None,
    *,
    on_event: Listener = ignore,
    **options: Any,
) -> JobResult:
    """Translates a file, a folder or several of them, as `threadline translate` does."""
    paths = [Path(path)] if isinstance(path, str | os.PathLike) else [Path(each) for each in path]
    with Engine(load_options(paths, **options), _listener(on_event)) as engine:
        return translate.translate_files(engine, paths, Path(output) if output else None)


@collected_rarely()
@named_os_errors()
def translate_segments(
    segments: Iterable[str | Segment], *, on_event: Listener = ignore, **options: Any
) -> list[SegmentResult]:
    """Translates one document's segments, given in reading order, into one language.

    If the model fails partway, the segments that it did not reach come back open, with the reason.
    """
    if isinstance(segments, str):
        raise ThreadlineError("translate_segments takes a list of segments, not one string")
    chosen = load_options(**options)
    if len(chosen.target_languages) != 1:
        raise ThreadlineError('translate_segments needs one target language, as in to="de"')
    source = SourceDocument(
        [Segment(protect(content([each]))) if isinstance(each, str) else each for each in segments]
    )
    with Engine(chosen, _listener(on_event)) as engine:
        job = engine.job([source], chosen.source_language, chosen.target_languages[0])
        try:
            if not chosen.dry_run:
                job.run()
        except EndpointError:
            if not job.usage.requests:
                raise
        return job.results()


def _listener(on_event: Listener) -> Listener:
    """Returns a listener that logs each notice, and passes every event on."""

    def emit(event: Event) -> None:
        if isinstance(event, Notice):
            _log.info(event.message)
        on_event(event)

    return emit
