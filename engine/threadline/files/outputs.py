"""Which files a job reads, and where each result goes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from threadline.events import Caution, Listener, ignore
from threadline.files.record import untouched_record
from threadline_formats.document import SUFFIXES, format_of
from threadline_formats.errors import ThreadlineError
from threadline_formats.files import named_os_errors
from threadline_formats.text import languages


@dataclass(frozen=True)
class Input:
    path: Path
    below: Path = Path()
    """The folders between the one that the user named and the file."""


@named_os_errors()
def find_inputs(paths: Sequence[Path], leave_out: Sequence[Path], emit: Listener = ignore) -> list[Input]:
    """Returns the documents at these paths, without a folder's memories and earlier results."""
    skipped = [path.resolve() for path in leave_out]
    inputs = []
    for path in paths:
        if not path.is_dir() or path.suffix.lower() in SUFFIXES:
            inputs.append(Input(path))
            continue
        inner = [other for other in skipped if not path.resolve().is_relative_to(other)]
        found = [file for file in _documents(path) if not any(map(file.resolve().is_relative_to, inner))]
        if results := [file for file in found if _is_result(file)]:
            emit(Caution(f"Left out as earlier translations: {', '.join(file.name for file in results)}"))
            found = sorted(set(found).difference(results))
        if not found:
            raise ThreadlineError(f"{path} holds no file to translate")
        inputs += [Input(file, file.parent.relative_to(path)) for file in found]
    return list({each.path.resolve(): each for each in inputs}.values())


def _documents(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):
            continue
        if kind := SUFFIXES.get(path.suffix.lower()):
            if kind.takes_from_folder(path):
                yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _documents(path)


def _is_result(file: Path) -> bool:
    """Says whether a file is an untouched output, or is named like `manual.de.docx` beside `manual.docx`."""
    stem, _, code = file.stem.rpartition(".")
    # Many short words, such as "new" and "min", are also the three-letter code of some language.
    is_code = languages.is_sound(code) and len(code.replace("_", "-").partition("-")[0]) == 2
    return bool(stem and is_code and file.with_stem(stem).exists()) or bool(untouched_record(file))


def output_path(source: Input, language: str, output: Path | None, is_single: bool) -> Path:
    path = source.path
    suffix = format_of(path).returned_as or path.suffix
    name = f"{path.stem}.{language}{suffix}"
    if output is None:
        return path.with_name(name)
    names_a_file = output.suffix.lower() in SUFFIXES or (output.suffix and is_single and not output.is_dir())
    if not names_a_file:
        return output / source.below / name
    if not is_single:
        raise ThreadlineError(f"There are several files to write, so -o must be a folder, not {output.name}")
    return output
