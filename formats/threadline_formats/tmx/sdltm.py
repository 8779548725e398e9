"""A Trados memory (an SQLite database) as a stream of units. The file is only ever read."""

from __future__ import annotations

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from lxml import etree

from threadline_formats.errors import FormatError
from threadline_formats.text.segment import Role
from threadline_formats.tmx.provenance import is_automatic_author, says_unreviewed
from threadline_formats.tmx.tags import Tag, text_tags, to_codes
from threadline_formats.tmx.variants import choose
from threadline_formats.units import ReadCounts, Unit
from threadline_formats.xmlfile import local_name

_ROLES = {"Start": Role.OPEN, "End": Role.CLOSE}
_MEMORIES = """SELECT id, source_language, target_language,
    (SELECT count(*) FROM translation_units WHERE translation_memory_id = memory.id)
    FROM translation_memories AS memory ORDER BY id"""
_UNITS = "SELECT * FROM translation_units WHERE translation_memory_id = ? ORDER BY id"
# The first byte of a unit's `flags` is its origin and the third its confirmation level; named as in TMX.
_ORIGINS = {2: "mt", 3: "alignment", 5: "adaptivemachinetranslation", 6: "nmt", 7: "automatictranslation"}
_LEVELS = {
    1: "draft",
    2: "translated",
    3: "rejectedtranslation",
    4: "approvedtranslation",
    5: "rejectedsignoff",
    6: "approvedsignoff",
}


def read_units(path: Path, source_language: str, target_language: str, tally: ReadCounts) -> Iterator[Unit]:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, encoding="utf-8")
    with _database(path) as database:
        for memory, *languages, count in database.execute(_MEMORIES).fetchall():
            tally.languages.update(dict.fromkeys(languages, count))
            choice = choose(tuple(languages), source_language, target_language)
            if choice.source is None or not choice.targets:
                continue
            for row in map(dict, database.execute(_UNITS, [memory])):
                segments = row.get("source_segment"), row.get("target_segment")
                try:
                    sides = [list(_parts(segments[n], parser)) for n in (choice.source, *choice.targets)]
                except etree.XMLSyntaxError:
                    tally.broken += 1
                    continue
                coded = to_codes(*sides)
                if coded.is_translation:
                    changed = re.sub("[-:]", "", str(row.get("change_date"))[:19]).replace(" ", "T") + "Z"
                    is_reviewed = _is_reviewed(str(row.get("change_user")), row.get("flags") or 0)
                    yield Unit(coded.source, coded.target, is_reviewed, choice.is_other_region, changed)


def read_languages(path: Path, is_thorough: bool) -> tuple[str | None, Counter[str]]:
    with _database(path) as database:
        memories = database.execute(_MEMORIES).fetchall()
    counts = (Counter({source: count, target: count}) for _, source, target, count in memories)
    return memories[0][1] if memories else None, sum(counts, Counter())


@contextmanager
def _database(path: Path) -> Iterator[sqlite3.Connection]:
    # An empty host, then the whole path: SQLite takes no host name, and a network share has one.
    address = re.sub("^file://(?!/)", "file:////", path.resolve().as_uri())
    try:
        with closing(sqlite3.connect(f"{address}?mode=ro", uri=True)) as database:
            database.row_factory = sqlite3.Row
            yield database
    except sqlite3.Error as error:
        raise FormatError(
            f"{path.name}: cannot be read as a Trados memory ({error}). Export it from Trados as TMX"
        ) from error


def _is_reviewed(author: str, flags: int) -> bool:
    origin, level = _ORIGINS.get(flags & 0xFF, ""), _LEVELS.get(flags >> 16 & 0xFF, "")
    properties = {"x-origin": origin, "x-confirmationlevel": level}
    return not (is_automatic_author(author) or says_unreviewed(properties))


def _parts(segment: object, parser: etree.XMLParser) -> Iterator[str | Tag]:
    for element in etree.fromstring(str(segment).encode(), parser).iterfind("{*}Elements/*"):
        fields = {local_name(child): child.text or "" for child in element}
        if local_name(element) == "Text":
            yield from text_tags(fields.get("Value"))
        else:
            link = fields.get("AlignmentAnchor", "0")
            role = _ROLES.get(fields.get("Type", ""), Role.SINGLE)
            yield Tag(role, fields.get("Anchor"), None if link == "0" else link, fields.get("TagID", ""))
