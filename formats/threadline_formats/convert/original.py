"""How an XLIFF names the file that it was made from, and how that file is found again."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from threadline_formats.bitext import Bitext, Remark
from threadline_formats.convert.request import Conversion
from threadline_formats.document import ReadOptions
from threadline_formats.errors import FormatError
from threadline_formats.files import read_bytes

# A note, since tools that drop unknown attributes keep those. Under this author, `clean` leaves it.
_AUTHOR = "Threadline original"
_RECORD = re.compile(r"sha256:([0-9a-f]{64})(.*)", re.S)
_ENCODING = re.compile(r"--encoding\s+(\S+)")


@dataclass(frozen=True)
class Original:
    path: Path
    options: ReadOptions
    """Those that it was first read with."""
    is_verified: bool
    """False if the XLIFF has lost its hash."""


def record(path: Path, options: ReadOptions) -> Remark:
    flags = ["--comments"] * options.comments + ["--hidden"] * options.hidden
    flags += [f"--encoding {options.encoding}"] * bool(options.encoding)
    return Remark(" ".join([f"sha256:{_hash(path)}", *flags]), _AUTHOR)


def has_record(bitext: Bitext) -> bool:
    return any(_RECORD.search(remark.text) for remark in bitext.remarks)


def beside(request: Conversion, name: str) -> Path:
    """Only the last part of `name` counts: a file from outside must not point anywhere else."""
    return request.source.parent / PureWindowsPath(name).name


def locate(request: Conversion, name: str) -> Path:
    path, name = request.original or beside(request, name), PureWindowsPath(name).name
    if not path.is_file():
        missing = (
            f"{path} does not exist" if request.original else f"{name or 'its original'} is not beside it"
        )
        raise FormatError(
            f"{request.source.name}: goes back into the file that it was made from, but {missing}."
            " Name that file with --original"
        )
    request.claim_output(path)
    return path


def find_original(request: Conversion, bitext: Bitext, also_from: tuple[str, ...] = ()) -> Original:
    """The original has the output's extension, or one of `also_from`."""
    path = locate(request, bitext.original)
    if path.suffix.lower() not in (request.output.suffix.lower(), *also_from):
        raise FormatError(
            f"{request.source.name}: goes back into {path.name}, so the output must be a {path.suffix} file"
        )
    found = next(filter(None, (_RECORD.search(remark.text) for remark in bitext.remarks)), None)
    if not found:
        return Original(path, request.options, is_verified=False)
    if found[1] != _hash(path):
        raise FormatError(
            f"{path.name}: has changed since {request.source.name} was made from it. Name the unchanged file"
            f" with --original, or carry the work over: threadline translate {path.name}"
            f" --previous {request.source.name}"
        )
    given, encoding = request.options, _ENCODING.search(found[2])
    options = replace(
        given,
        encoding=encoding[1] if encoding else given.encoding,
        comments=given.comments or "--comments" in found[2],
        hidden=given.hidden or "--hidden" in found[2],
    )
    return Original(path, options, is_verified=True)


def _hash(path: Path) -> str:
    return hashlib.sha256(read_bytes(path)).hexdigest()
