"""What an XLIFF records of the file that it was made from, and how that file is found again."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from threadline_formats.bitext import Bitext, Remark
from threadline_formats.convert.places import PlacedSentence, Places
from threadline_formats.convert.request import Conversion
from threadline_formats.document import ReadOptions
from threadline_formats.errors import FormatError
from threadline_formats.files import read_bytes

# Version 1 is a record without a version or places.
VERSION = 2
# It is a note on the whole file, since tools that drop unknown attributes or renumber units keep those.
# Under this author, `clean` leaves it.
_AUTHOR = "Threadline original"
_RECORD = re.compile(r"sha256:([0-9a-f]{64})(?:\s+version:(\d{1,9}))?(.*)", re.S)
_ENCODING = re.compile(r"--encoding\s+(\S+)")
_PLACE = re.compile(r"\b(\d{1,9}):(\d{1,9})")


@dataclass(frozen=True)
class Original:
    path: Path
    options: ReadOptions
    """Those that it was first read with."""
    is_verified: bool
    """False if the XLIFF has lost its hash."""
    places: Places


def record(path: Path, options: ReadOptions, sentences: Sequence[PlacedSentence] = ()) -> Remark:
    """The note that gives the file's hash, how it was read, and each unit's `paragraph:end`."""
    flags = {"--comments": options.comments, "--hidden": options.hidden}
    words = [f"sha256:{_hash(path)}", f"version:{VERSION}", *filter(flags.get, flags)]
    if options.encoding:
        words += ["--encoding", options.encoding]
    words += [f"{sentence.position + 1}:{sentence.end}" for sentence in sentences]
    return Remark(" ".join(words), _AUTHOR)


def find_record(bitext: Bitext) -> re.Match[str] | None:
    return next(filter(None, (_RECORD.search(remark.text) for remark in bitext.remarks)), None)


def beside(request: Conversion, name: str) -> Path:
    """The file of this name in the input's folder. A name from outside must not lead to any other."""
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
    """Finds and verifies the original, which has the output's extension or one of `also_from`."""
    path = locate(request, bitext.original)
    if path.suffix.lower() not in (request.output.suffix.lower(), *also_from):
        raise FormatError(
            f"{request.source.name}: goes back into {path.name}, so the output must be a {path.suffix} file"
        )
    if not (found := find_record(bitext)):
        return Original(path, request.options, is_verified=False, places={})
    digest, version, rest = found.groups()
    if int(version or 1) > VERSION:
        raise FormatError(f"{request.source.name}: was made by a newer Threadline. Upgrade to merge it")
    if digest != _hash(path):
        raise FormatError(
            f"{path.name}: has changed since {request.source.name} was made from it. Name the unchanged file"
            f" with --original, or carry the work over: threadline translate {path.name}"
            f" --previous {request.source.name}"
        )
    encoding = named[1] if (named := _ENCODING.search(rest)) else request.options.encoding
    options = replace(
        request.options, encoding=encoding, comments="--comments" in rest, hidden="--hidden" in rest
    )
    places = defaultdict(list)
    for number, end in _PLACE.findall(rest):
        places[int(number) - 1].append(int(end))
    return Original(path, options, is_verified=True, places=places)


def _hash(path: Path) -> str:
    return hashlib.sha256(read_bytes(path)).hexdigest()
