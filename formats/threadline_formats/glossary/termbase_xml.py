"""TBX in both of its shapes, and MultiTerm's XML. All nest terms in languages, and those in concepts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from lxml import etree

from threadline_formats.errors import FormatError
from threadline_formats.glossary.headers import language_named
from threadline_formats.glossary.termbase import (
    ANY_SOURCE,
    NO,
    YES,
    Termbase,
    TermStatus,
    Wording,
    tidy,
    usage_of,
)
from threadline_formats.terms import Term
from threadline_formats.xmlfile import XML_LANG, Element, XmlFile, legal_text, local_name

_ROOTS = {"martif", "tbx", "mtf"}
_CONCEPTS = ("{*}termEntry", "{*}conceptEntry", "{*}conceptGrp")
_LANGUAGES = ("{*}langSet", "{*}langSec", "{*}languageGrp")
_TERMS = ("{*}tig", "{*}ntig", "{*}termSec", "{*}termGrp")
_NOT_FIELDS = {name.removeprefix("{*}") for name in (*_LANGUAGES, *_TERMS)} | {"transacGrp"}
_STATUS_FIELD = re.compile(r"status|authori[sz]ation|^usage$|^verwendung$|^termtype$", re.I)
_NOTE_FIELD = re.compile(r"^(?:definition|(?:usage.?)?note|comment)s?$", re.I)
_INDENTED = re.compile(r"\n(?:\t| {4})\s*")
_UNDETERMINED = "und"

_Fields = list[tuple[str, str]]


def read_termbase_xml(data: bytes, name: str) -> Termbase:
    root = XmlFile(data, name).root
    if local_name(root).lower() not in _ROOTS:
        raise FormatError(
            f"{name}: this is neither TBX nor MultiTerm XML: it starts with <{local_name(root)}>"
        )
    concepts = [list(_wordings(concept)) for concept in root.iter(*_CONCEPTS)]
    return Termbase(concepts, _language(root))


def _wordings(concept: Element) -> Iterator[Wording]:
    of_concept = _fields(concept)
    for section in concept.iterchildren(*_LANGUAGES):
        language, of_language = _language(section), _fields(section)
        for holder in section.iterchildren(*_TERMS):
            term = next(holder.iter("{*}term"), None)
            if language and term is not None and (text := tidy(_text(term))):
                groups = holder.iterchildren("{*}termGrp")
                fields = [
                    *_fields(holder),
                    *(f for group in groups for f in _fields(group)),
                    *of_language,
                    *of_concept,
                ]
                note = next((value for field, value in fields if _NOTE_FIELD.match(field)), "")
                yield Wording(language, text, usage_of(_statuses(fields)), _INDENTED.sub(" ", note))


def _language(section: Element) -> str:
    named = next(section.iterchildren("{*}language"), section)
    code = (
        named.get(XML_LANG)
        or named.get("lang")
        or named.get("locale")
        or language_named(named.get("type", ""))
    )
    return ANY_SOURCE if code == _UNDETERMINED else code or ""


def _fields(holder: Element) -> _Fields:
    """An element's fields, named by their `type` or, in TBX's tag style, by their element."""
    fields: _Fields = []
    for child in holder:
        name = local_name(child)
        if name and name not in _NOT_FIELDS:
            fields += (
                _fields(child) if name.endswith("Grp") else [(child.get("type", name), _text(child).strip())]
            )
    return fields


def _statuses(fields: _Fields) -> Iterator[str]:
    for field, value in fields:
        if value.lower() in YES:
            yield field
        elif value.lower() in NO and field.lower() in ("translatable", "translate"):
            yield "do not translate"
        elif _STATUS_FIELD.search(field):
            yield value


def _text(element: Element) -> str:
    return "".join(element.itertext()) if len(element) else element.text or ""


def spell_tbx(terms: Sequence[Term], source_language: str | None, target_language: str) -> bytes:
    """The terms as TBX in the `martif` shape, which more tools import."""
    source_language = source_language or _UNDETERMINED
    root = etree.Element("martif", {"type": "TBX", XML_LANG: source_language})
    _add(_add(_add(_add(root, "martifHeader"), "fileDesc"), "sourceDesc"), "p", "Threadline")
    body = _add(_add(root, "text"), "body")
    for number, term in enumerate(terms, 1):
        entry = etree.SubElement(body, "termEntry", id=f"c{number}")
        if term.note:
            _add(entry, "note", term.note)
        if term.source:
            _add(
                _add(etree.SubElement(entry, "langSet", {XML_LANG: source_language}), "tig"),
                "term",
                term.source,
            )
        wordings = [
            (text, TermStatus.ADMITTED if n else TermStatus.PREFERRED) for n, text in enumerate(term.targets)
        ]
        if wordings := [*wordings, *((text, TermStatus.FORBIDDEN) for text in term.forbidden)]:
            section = etree.SubElement(entry, "langSet", {XML_LANG: target_language})
            for text, usage in wordings:
                holder = _add(section, "tig")
                _add(holder, "term", text)
                status = "deprecated" if usage is TermStatus.FORBIDDEN else usage.name.lower()
                _add(holder, "termNote", f"{status}Term-admn-sts").set("type", "administrativeStatus")
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _add(parent: Element, name: str, text: str = "") -> Element:
    child = etree.SubElement(parent, name)
    child.text = legal_text(text) or None
    return child
