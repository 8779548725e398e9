"""One TMX unit as a segment, and a translation put into it."""

from __future__ import annotations

from typing import NamedTuple

from lxml import etree

from threadline_formats.document import FLAG_AUTHOR, NOTE_AUTHOR
from threadline_formats.text.segment import Origin, Segment, Status, Translation, has_words, plain
from threadline_formats.tmx.inline import fill_seg, read_segs
from threadline_formats.tmx.provenance import MACHINE_AUTHOR, is_machine_draft
from threadline_formats.tmx.variants import choose, language_of, seg_of
from threadline_formats.xmlfile import XML_LANG, Element, legal_text

# A TMX note has no author, so ours start with it.
_NOTE_STARTS = (f"{NOTE_AUTHOR}: ", f"{FLAG_AUTHOR}: ")


class Edit(NamedTuple):
    source_language: str | None
    target_language: str
    has_text_tags: bool
    date: str


def segment_of(
    unit: Element, number: int, source_language: str | None, target_language: str | None, has_text_tags: bool
) -> Segment | None:
    source, target = _pair(unit, source_language, target_language)
    if source is None or (seg := seg_of(source)) is None:
        return None
    coded = read_segs(seg, None if target is None else seg_of(target), has_text_tags)
    holders = (holder for holder in (unit, source, target) if holder is not None)
    notes = (note for holder in holders for note in holder.iterchildren("{*}note") if not is_our_note(note))
    texts = tuple(text for note in notes if (text := (note.text or "").strip()))
    is_filled = bool(plain(coded.target).strip()) or (bool(coded.target) and not has_words(coded.source))
    label = unit.get("tuid") or str(number)
    if target is None or not is_filled:
        return Segment(coded.source, label=label, notes=texts)
    status = Status.DRAFT if is_machine_draft(unit, target) else Status.TRANSLATED
    return Segment(coded.source, coded.target, status, label, notes=texts)


def translate(unit: Element, translation: Translation, edit: Edit) -> None:
    source, target = _pair(unit, edit.source_language, edit.target_language)
    source_seg = None if source is None else seg_of(source)
    assert source is not None and source_seg is not None, "the unit was read as a segment"
    if target is None:
        target = _add_variant(unit, source, edit)
    if (seg := seg_of(target)) is None:
        target.append(seg := _new(unit, "seg"))
    fill_seg(seg, translation.target, read_segs(source_seg, None, edit.has_text_tags).tags)
    is_machine = translation.origin in (Origin.MACHINE, Origin.REPAIRED)
    target.set("changeid", MACHINE_AUTHOR if is_machine else NOTE_AUTHOR)
    target.set("changedate", edit.date)
    for note in [*filter(is_our_note, target.iterchildren("{*}note"))]:
        remove(note)
    notes = [f"{FLAG_AUTHOR}: {flag}" for flag in translation.flags]
    if translation.note:
        notes.append(f"{NOTE_AUTHOR}: {translation.note}")
    for text in notes:
        note = _new(unit, "note")
        note.text, note.tail = legal_text(text), _space_before(seg)
        seg.addprevious(note)


def is_our_note(note: Element) -> bool:
    return (note.text or "").startswith(_NOTE_STARTS)


def remove(note: Element) -> None:
    """Removes an element, with the indentation that follows it."""
    next(note.iterancestors()).remove(note)


def _pair(
    unit: Element, source_language: str | None, target_language: str | None
) -> tuple[Element | None, Element | None]:
    """The unit's source and target variants.

    Another region's variant is somebody else's translation, and never the one to fill.
    """
    variants = list(unit.iterchildren("{*}tuv"))
    choice = choose(tuple(map(language_of, variants)), source_language, target_language)
    source = None if choice.source is None else variants[choice.source]
    return source, variants[choice.targets[0]] if choice.targets and not choice.is_other_region else None


def _add_variant(unit: Element, source: Element, edit: Edit) -> Element:
    """Adds a variant after the last one, laid out like the source's."""
    last = list(unit.iterchildren("{*}tuv"))[-1]
    language = XML_LANG if source.get(XML_LANG) else "lang"
    variant = unit.makeelement(source.tag, {language: edit.target_language, "creationtool": NOTE_AUTHOR})
    seg = _new(unit, "seg")
    variant.text, seg.tail = _space_before(source[0]), _only_space(source[-1].tail)
    variant.append(seg)
    variant.tail, last.tail = last.tail, _space_before(last)
    last.addnext(variant)
    return variant


def _new(unit: Element, name: str) -> Element:
    return unit.makeelement(etree.QName(etree.QName(unit).namespace, name).text)


def _space_before(element: Element) -> str | None:
    previous = element.getprevious()
    return _only_space(next(element.iterancestors()).text if previous is None else previous.tail)


def _only_space(text: str | None) -> str | None:
    return text if text and text.isspace() else None
