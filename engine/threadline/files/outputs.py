"""Which files a job reads, where each result goes, and what may be overwritten."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from threadline.cache.store import Store
from threadline.events import Caution, Listener, ignore
from threadline_formats.document import RETURNED_AS, SUFFIXES
from threadline_formats.errors import ThreadlineError
from threadline_formats.text import languages


@dataclass(frozen=True)
class Input:
    path: Path
    below: Path = Path()
    """The folders between the one that the user named and the file."""


def find_inputs(
    paths: Sequence[Path],
    leave_out: Sequence[Path],
    store: Store,
    emit: Listener = ignore,
) -> list[Input]:
    """In a folder, memories and the results of earlier runs are not documents."""
    skipped = [path.resolve() for path in leave_out]
    inputs = []
    for path in paths:
        if not path.is_dir() or path.suffix.lower() in SUFFIXES:
            inputs.append(Input(path))
            continue
        inner = [other for other in skipped if not path.resolve().is_relative_to(other)]
        found = [file for file in _documents(path) if not any(map(file.resolve().is_relative_to, inner))]
        if results := [file for file in found if _is_result(file, store)]:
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
        if path.suffix.lower() in SUFFIXES:
            if path.suffix.lower() != ".tmx":
                yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _documents(path)


def _is_result(file: Path, store: Store) -> bool:
    """`manual.de.docx` beside `manual.docx` is its translation, whoever has edited it since."""
    stem, _, code = file.stem.rpartition(".")
    # Many short words, such as "new" and "min", are also the three-letter code of some language.
    is_code = languages.is_sound(code) and len(code.replace("_", "-").partition("-")[0]) == 2
    return bool(stem and is_code and file.with_stem(stem).exists()) or store.wrote(file, digest(file))


def output_path(source: Input, language: str, output: Path | None, is_single: bool) -> Path:
    path = source.path
    suffix = RETURNED_AS.get(path.suffix.lower(), path.suffix)
    name = f"{path.stem}.{language}{suffix}"
    if output is None:
        return path.with_name(name)
    names_a_file = output.suffix.lower() in SUFFIXES or (output.suffix and is_single and not output.is_dir())
    if not names_a_file:
        return output / source.below / name
    if not is_single:
        raise ThreadlineError(f"There are several files to write, so -o must be a folder, not {output.name}")
    return output


def require_writable(output: Path, inputs: Sequence[Path], force: bool, store: Store) -> None:
    if not output.exists():
        folder = next(folder for folder in output.resolve().parents if folder.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise ThreadlineError(
                f"{output} cannot be written: {folder} is not a folder that you may write to"
            )
    elif any(path.exists() and output.samefile(path) for path in inputs):
        raise ThreadlineError(f"{output} is an input, and inputs are never overwritten. Name another output")
    elif not force and not store.wrote(output, digest(output)):
        raise ThreadlineError(
            f"{output} exists and may hold someone's work. Name another output, or add --force"
        )


def spare_path(output: Path, is_cut_short: bool, force: bool, store: Store) -> Path | None:
    """Where a result goes if, now that the job is done, the output holds something worth more.

    Someone may have saved it meanwhile, or it may be a finished translation while this one stopped early.
    """
    if force or not output.exists() or store.wrote(output, digest(output), only_cut_short=is_cut_short):
        return None
    spares = (output.with_stem(f"{output.stem}-{number}") for number in count(2))
    return next(spare for spare in spares if not spare.exists())


def digest(path: Path) -> str:
    """Of a file, or of a package that is a folder."""
    total = hashlib.blake2b(digest_size=16)
    try:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file():
                with file.open("rb") as opened:
                    total.update(hashlib.file_digest(opened, "blake2b").digest())
    except OSError as error:
        raise ThreadlineError(f"{path}: cannot be read: {error.strerror}") from error
    return total.hexdigest()
