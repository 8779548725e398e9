"""Reading within limits, and writing all or nothing."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from threadline_formats.errors import FormatError, Remedy
from threadline_formats.staging import OutputInUseError as OutputInUseError
from threadline_formats.staging import atomic_write as atomic_write

MAX_FILE_BYTES = 512 * 2**20
MAX_UNZIPPED_BYTES = 1024 * 2**20
MAX_ZIP_MEMBERS = 50_000

_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"
_SIGNATURES = {
    b"PK\x03\x04": "a zip archive",
    b"%PDF-": "a PDF file",
    b"{\\rtf": "an RTF file",
    b"SQLite format 3": "an SQLite database",
    _OFFICE_CONTAINER: "an old or password-protected Office file",
}


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise FormatError(f"{path.name}: larger than the limit of {MAX_FILE_BYTES >> 20} MB. Split it")
        return path.read_bytes()
    except OSError as error:
        raise FormatError(f"{path}: cannot be read: {error.strerror}") from error


def refuse_binary(data: bytes, name: str) -> None:
    """Names what a file really is, when it is not the text that its extension promises."""
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise FormatError(f"{name}: this is {kind}, not what its extension says")


def decode(data: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """Returns the text of a file that does not declare its encoding, and that encoding."""
    import chardet

    refuse_binary(data, name)
    encoding = encoding or chardet.detect(data, max_bytes=max(1, len(data)))["encoding"] or "utf-8"
    try:
        return data.decode(encoding), encoding
    except (UnicodeError, LookupError) as error:
        raise FormatError(f"{name}: cannot be read as {encoding}", Remedy.NAME_ENCODING) from error


class Archive:
    """A zip file, read within limits and written back with some members changed."""

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        try:
            self._zip = zipfile.ZipFile(BytesIO(data))
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise FormatError(f"{name}: {_why_not_zip(data)}") from error
        members = self._zip.infolist()
        # zipfile stops at a member's declared size, so the declared total is a true bound.
        if len(members) > MAX_ZIP_MEMBERS or sum(m.file_size for m in members) > MAX_UNZIPPED_BYTES:
            raise FormatError(
                f"{name}: unzips to more than the limit of {MAX_UNZIPPED_BYTES >> 20} MB"
                f" or {MAX_ZIP_MEMBERS:,} members"
            )
        if any(member.flag_bits & 1 for member in members):
            raise FormatError(f"{name}: the archive is encrypted. Save it without a password")
        self.names = dict.fromkeys(self._zip.namelist()).keys()

    def read(self, member: str) -> bytes:
        try:
            return self._zip.read(member)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
            raise FormatError(f"{self.name}: the archive is damaged at {member}. Get a new copy") from error

    def write(self, file: BinaryIO, changes: Mapping[str, bytes | None]) -> None:
        """Writes the members in order. None removes one, and a new name adds one at the end."""
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for member in {**dict.fromkeys(self.names), **changes}:
                data = changes[member] if member in changes else self.read(member)
                if data is None:
                    continue
                entry = zipfile.ZipInfo(member)
                entry.compress_type = zipfile.ZIP_DEFLATED
                if member in self.names:
                    old = self._zip.getinfo(member)
                    entry.date_time, entry.compress_type = old.date_time, old.compress_type
                    entry.external_attr, entry.create_system = old.external_attr, old.create_system
                archive.writestr(entry, data)


def _why_not_zip(data: bytes) -> str:
    if data.startswith(_OFFICE_CONTAINER):
        if "EncryptedPackage".encode("utf-16-le") in data:
            return "the file is encrypted. Save a copy without a password, and use that"
        return "this is an old Office file (such as .doc) under a new name. Save it in the current format"
    if data.startswith(b"PK"):
        return "the zip archive is cut short or damaged. Get a new copy"
    kind = next((kind for start, kind in _SIGNATURES.items() if data.startswith(start)), "not a zip archive")
    return f"this is {kind}, so not what its extension says" if data else "the file is empty"


@contextmanager
def named_os_errors() -> Iterator[None]:
    """Turns the system's errors about a file, such as a closed folder or an overlong name, into ours."""
    try:
        yield
    except OSError as error:
        if error.filename is None:
            raise
        raise FormatError(f"{error.filename}: cannot be used: {error.strerror}") from error
