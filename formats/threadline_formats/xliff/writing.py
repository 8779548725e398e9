"""Translations, their status and their notes, into one unit."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from lxml import etree

from threadline_formats.text.segment import Origin, Status, Translation
from threadline_formats.xliff import coding
from threadline_formats.xliff.dialect import Dialect, Provenance
from threadline_formats.xliff.reading import SlotSegments
from threadline_formats.xliff.spacing import space_segments
from threadline_formats.xliff.units import OwnNote
from threadline_formats.xmlfile import legal_text

Due = Mapping[SlotSegments, Mapping[int, Translation]]
"""The translations of each entry, by their position among its segments."""

PREVIOUS = "Previous translation: "
GAP = "Not translated: this part of the target is empty."

# Least finished first. Pieces share their slot's status, so it is that of the least finished.
_ORIGINS = (Origin.MACHINE, Origin.REPAIRED, Origin.MEMORY, Origin.PERSON)


def write_unit(dialect: Dialect, due: Due, language: str | None, has_cdata: bool) -> None:
    slots = next(iter(due)).siblings
    dialect.open_targets(slots, [entry.slot for entry in due], language)
    outcomes = {entry.slot: _outcome(entry, translations) for entry, translations in due.items()}
    for group in [[entry] for entry in due] if dialect.notes_each_slot else [list(due)]:
        is_shared = len(slots) > 1 and not dialect.notes_each_slot
        earlier = dialect.take_notes(group[0].slot)
        notes: list[OwnNote] = []
        leads: list[str] = []
        for entry in group:
            notes += _replace(dialect, entry, due[entry], outcomes[entry.slot], has_cdata)
            for position, segment in enumerate(entry.segments):
                lead = f"[{segment.label}] " if is_shared or len(entry.segments) > 1 else ""
                if translation := due[entry].get(position):
                    notes += _notes(translation, lead)
                    leads.append(lead)
                elif segment.status is Status.OPEN:
                    notes.append(OwnNote(lead + GAP, is_flag=True))
                    leads.append(lead)
        outdated = tuple(leads)
        kept = [n for n in earlier if n.text.startswith(PREVIOUS) or not n.text.startswith(outdated)]
        if kept or notes:
            dialect.put_notes(group[0].slot, kept + notes)
    if language and len(slots) > 1:
        space_segments(dialect.targets(slots[0].unit), slots, outcomes, language)
    dialect.mark(slots, outcomes)


def _replace(
    dialect: Dialect,
    entry: SlotSegments,
    translations: Mapping[int, Translation],
    outcome: Provenance,
    has_cdata: bool,
) -> list[OwnNote]:
    """Writes a slot's target. Returns a note with the old text if the dialect has no better place."""
    slot, pieces = entry.slot, entry.layout.pieces
    tokens = entry.layout.assemble(
        {
            pieces[n].address: coding.decode(translation.target, entry.sources[n], pieces[n].escape)
            for n, translation in translations.items()
        }
    )
    notes = []
    is_lost = entry.previous and _overwrites(entry, translations)
    if is_lost and not dialect.keep_on_record(slot, entry.segments[0].percent, is_previous=True):
        notes.append(OwnNote(PREVIOUS + _one_line(entry.previous)))
    if slot.target is not None:
        as_cdata = has_cdata and b"<![CDATA[" in etree.tostring(slot.source, with_tail=False)
        dialect.fill(slot, slot.target, tokens, as_cdata)
    origin, percent = outcome
    if percent and origin in (Origin.REPAIRED, Origin.MEMORY):
        dialect.keep_on_record(slot, percent, is_previous=False)
    return notes


def _overwrites(entry: SlotSegments, translations: Mapping[int, Translation]) -> bool:
    """Whether old text is lost. It is not if it stays the same, or only a draft's gaps are filled."""
    changed = [entry.segments[n] for n, new in translations.items() if entry.segments[n].target != new.target]
    if any(segment.status is Status.DRAFT for segment in entry.segments):
        return any(segment.status is Status.DRAFT for segment in changed)
    return bool(changed)


def _outcome(entry: SlotSegments, translations: Mapping[int, Translation]) -> Provenance:
    outcomes: list[Provenance] = [
        (t.origin, t.percent or 100 if t.origin is Origin.MEMORY else t.percent)
        for t in translations.values()
    ]
    if outcomes == [(Origin.MACHINE, None)]:
        return outcomes[0]
    others = (segment for n, segment in enumerate(entry.segments) if n not in translations)
    if any(segment.status in (Status.OPEN, Status.DRAFT) for segment in others):
        return Origin.MACHINE, None
    origin, percent = min(outcomes, key=lambda outcome: (_ORIGINS.index(outcome[0]), outcome[1] or 0))
    return origin, percent if origin in (Origin.REPAIRED, Origin.MEMORY) else None


def _notes(translation: Translation, lead: str) -> list[OwnNote]:
    flags = [OwnNote(lead + _one_line(flag), is_flag=True) for flag in translation.flags]
    return [*flags, OwnNote(lead + _one_line(translation.note))] if translation.note else flags


@lru_cache(maxsize=16)  # the segments of a passage share a note
def _one_line(text: str) -> str:
    return legal_text(" ".join(text.split()))
