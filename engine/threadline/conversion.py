"""Converting and aligning files, under the same rules for outputs as translating."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path

from threadline.cache.folders import cache_folder
from threadline.cache.store import Store
from threadline.files import outputs
from threadline_formats.convert import Conversion, Report, convert
from threadline_formats.document import ReadOptions
from threadline_formats.text import languages

File = str | PathLike[str]


def convert_file(
    source: File,
    output: File,
    *,
    source_language: str | None = None,
    target_language: str | None = None,
    original: File | None = None,
    xliff_version: str | None = None,
    copy_source: bool = False,
    drafts: bool = False,
    review: bool = False,
    encoding: str | None = None,
    comments: bool = False,
    hidden: bool = False,
    force: bool = False,
) -> Report:
    """As `threadline convert`. Segments that need attention are in the report's `problems`."""
    options = _read_options(source_language, target_language, encoding, comments, hidden)
    into = Path(original) if original else None
    with _guarded(Path(output), [Path(source)], force) as claim:
        return convert(
            Conversion(
                Path(source), Path(output), claim, options, into, xliff_version, copy_source, drafts, review
            )
        )


def align_files(
    source: File,
    target: File,
    output: File | None = None,
    *,
    source_language: str | None = None,
    target_language: str | None = None,
    min_confidence: int | None = None,
    encoding: str | None = None,
    comments: bool = False,
    hidden: bool = False,
    force: bool = False,
) -> Report:
    """As `threadline align`."""
    from threadline_formats.align import align_to_tmx

    options = _read_options(source_language, target_language, encoding, comments, hidden)
    memory = Path(output) if output else Path(target).with_suffix(".tmx")
    with _guarded(memory, [Path(source), Path(target)], force) as claim:
        claim()
        return align_to_tmx(Path(source), Path(target), memory, options, min_confidence)


def _read_options(
    source: str | None, target: str | None, encoding: str | None, comments: bool, hidden: bool
) -> ReadOptions:
    pair = source and languages.typed(source), target and languages.typed(target)
    return ReadOptions(*pair, encoding, bool(comments), bool(hidden))


@contextmanager
def _guarded(output: Path, inputs: list[Path], force: bool) -> Iterator[Callable[..., None]]:
    with closing(Store(cache_folder())) as store:
        yield lambda *others: outputs.require_writable(output, [*inputs, *others], force, store)
        store.remember_output(output, outputs.digest(output))
