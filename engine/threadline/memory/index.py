"""The units of one memory file, by position, by exact text and by the words they share with a text.

tantivy holds only words and row numbers. The units are in a table of their own, where one is read
in microseconds: the rows, the offset of each, then a sorted key (checksum of the text, row) for each.
"""

from __future__ import annotations

import marshal
import mmap
import os
import re
import unicodedata
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import tantivy

from threadline_formats.text.scripts import FUSED
from threadline_formats.text.segment import Code, Content, Role, prose
from threadline_formats.units import Unit

_UNSPACED_RUN = re.compile(f"[{FUSED}]{{2,}}")
_TABLE = "units"
_WRITER_BYTES = 150_000_000
# A mapped file holds a descriptor, and a folder may have hundreds of small memories.
_MAPPED_FROM_BYTES = 2**20
_MOST_WORDS = 200


class UnitIndex:
    def __init__(self, words: tantivy.Index, table: bytes | mmap.mmap) -> None:
        words.config_reader("manual")
        self._schema, self._searcher, self._analyzer = words.schema, words.searcher(), _analyzer()
        self._count = self._searcher.num_docs
        self._table = memoryview(table)
        rows_end = len(table) - 8 * (2 * self._count + 1)
        numbers = self._table[rows_end:]
        if rows_end < 0 or not 0 <= rows_end - numbers.cast("Q")[self._count] < 8:
            raise ValueError("the table of units does not belong to the index of words")
        self._offsets, self._keys = numbers.cast("Q")[: self._count + 1], numbers.cast("Q")[self._count + 1 :]

    @classmethod
    def in_ram(cls, units: Iterable[Unit]) -> UnitIndex:
        words, table = tantivy.Index(_schema()), BytesIO()
        _fill(words, table, units)
        return cls(words, table.getvalue())

    @classmethod
    def open(cls, folder: Path) -> UnitIndex:
        """Opens a stored index. Raises OSError or ValueError if the folder does not hold a whole index."""
        with (folder / _TABLE).open("rb") as file:
            is_large = os.fstat(file.fileno()).st_size >= _MAPPED_FROM_BYTES
            table = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if is_large else file.read()
        return cls(tantivy.Index.open(str(folder)), table)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, row: int) -> Unit:
        source, target, rest = marshal.loads(self._table[self._offsets[row] : self._offsets[row + 1]])
        return Unit(_unpacked(source), _unpacked(target), *rest)

    def same_text(self, text: Content) -> Iterator[int]:
        """Every row whose source has this text, spaces and codes aside, and very rarely another."""
        checksum = _checksum(prose(text))
        start, end = (bisect_left(self._keys, value << 32) for value in (checksum, checksum + 1))
        return (key & 0xFFFFFFFF for key in self._keys[start:end])

    def search(self, text: str, limit: int, rarest: int = _MOST_WORDS) -> list[tuple[float, int]]:
        """Returns BM25 scores and rows, best first, going by the `rarest` words of the text."""
        words = set(self._analyzer.analyze(_spaced(text)))
        counted = sorted((count, word) for word in words if (count := self._searcher.doc_freq("text", word)))
        if not counted or limit < 1:
            return []
        terms = [tantivy.Query.term_query(self._schema, "text", word, "freq") for _, word in counted[:rarest]]
        query = tantivy.Query.boolean_query([(tantivy.Occur.Should, term) for term in terms])
        hits = self._searcher.search(query, min(limit, self._count), count=False).hits
        rows = self._searcher.fast_field_values("row", [address for _, address in hits])
        found = [(round(score, 4), int(row or 0)) for (score, _), row in zip(hits, rows, strict=True)]
        return sorted(found, key=lambda hit: (-hit[0], hit[1]))


def write_index(folder: Path, units: Iterable[Unit]) -> None:
    with (folder / _TABLE).open("wb", buffering=2**20) as table:
        _fill(tantivy.Index(_schema(), str(folder)), table, units)
        table.flush()
        os.fsync(table.fileno())


def _fill(words: tantivy.Index, table: BinaryIO, units: Iterable[Unit]) -> None:
    import numpy

    words.config_reader("manual")
    words.register_tokenizer("words", _analyzer())
    # One thread, so that equal scores come in the same order after every build.
    writer = words.writer(_WRITER_BYTES, num_threads=1)
    offsets, keys, size = array("Q", [0]), array("Q"), 0
    try:
        for row, unit in enumerate(units):
            source, target = _packed(unit[0]), _packed(unit[1])
            text = source if isinstance(source, str) else prose(unit.source)
            document = tantivy.Document()
            document.add_text("text", _spaced(text))
            document.add_unsigned("row", row)
            writer.add_document(document)
            size += table.write(marshal.dumps((source, target, unit[2:]), 2))
            offsets.append(size)
            keys.append(_checksum(text) << 32 | row)
        writer.commit()
    finally:
        writer.wait_merging_threads()
    numpy.frombuffer(keys, numpy.uint64).sort()
    table.writelines([bytes(-size % 8), offsets, keys])


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text", tokenizer_name="words", index_option="freq")
    builder.add_unsigned_field("row", fast=True)
    return builder.build()


def _analyzer() -> tantivy.TextAnalyzer:
    return tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.lowercase()).build()


def _spaced(text: str) -> str:
    """The text with its unspaced runs as overlapping pairs of characters, which needs no dictionary."""
    if text.isascii():
        return text
    return _UNSPACED_RUN.sub(_pairs, unicodedata.normalize("NFC", text))


def _pairs(run: re.Match[str]) -> str:
    return f" {' '.join(map(str.__add__, run[0], run[0][1:]))} "


def _checksum(text: str) -> int:
    return zlib.crc32(unicodedata.normalize("NFC", text).strip().encode().translate(None, b" "))


_Packed = str | list[str | tuple[int, str, str, str, bool]]


def _packed(text: Content) -> _Packed:
    if len(text) == 1 and isinstance(text[0], str):
        return text[0]
    return [part if isinstance(part, str) else (part.id, part.role.value, *part[2:]) for part in text]


def _unpacked(text: _Packed) -> Content:
    if isinstance(text, str):
        return (text,)
    return tuple(part if isinstance(part, str) else Code(part[0], Role(part[1]), *part[2:]) for part in text)
