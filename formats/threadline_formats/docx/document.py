"""A Word file as a `Document`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from threadline_formats.document import FLAG_AUTHOR, NOTE_AUTHOR, Document, ReadOptions
from threadline_formats.docx import comments, controls, language
from threadline_formats.docx.duplicates import find_duplicates
from threadline_formats.docx.package import Package
from threadline_formats.docx.properties import text_of
from threadline_formats.docx.styles import Styles
from threadline_formats.docx.tables import ColumnHeaders
from threadline_formats.docx.text_parts import TextPart, find_places
from threadline_formats.docx.writing import Writer, renumber_format_changes
from threadline_formats.text.segment import Content, Kind, Segment, Translation, plain
from threadline_formats.xmlfile import legal_text


class WordDocument(Document):
    """A Word file. It declares no language: Word's marks follow the template or keyboard, not the text."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._package = package = Package(path)
        self._styles = Styles(next(map(package.root, package.related(package.main, "styles")), None))
        self._ours = {n: text_of(comment) for n, comment in comments.our_comments(package).items()}
        self._unwanted: set[str] = set()
        self._places = find_places(package, self._styles, options, self._ours)
        self._duplicates = find_duplicates(self._places)
        left = {duplicate.place: duplicate.own_source for duplicate in self._duplicates}
        self._sent = [place for place in self._places if left.get(place, place.source)]
        headers = ColumnHeaders({place.element: place.source for place in self._places if place.coded})
        self.segments = [_segment(place, left.get(place, place.source), headers) for place in self._sent]
        self.warnings: list[str] = []
        if any(link.kind == "aFChunk" for link in package.links(package.main).values()):
            self.warnings.append(
                "Text imported from another file is not translated. Save the document in Word to merge it in"
            )
        if any(link.kind == "origin" for link in package.links("").values()):
            self.warnings.append("The digital signature will not be valid for the translation")

    def remove_notes(self) -> int:
        self._unwanted.update(self._ours)
        return len(self._ours)

    def write(self, output: Path, translations: Mapping[int, Translation], language: str | None) -> None:
        written = {self._sent[position]: translations[position] for position in sorted(translations)}
        targets = {place: translation.target for place, translation in written.items()}
        for duplicate in self._duplicates:
            if target := duplicate.target(targets.get(duplicate.leader), targets.get(duplicate.place)):
                targets[duplicate.place] = target
        if targets:
            self._write_text(targets, language)
        self._write_notes(written)
        self._package.write(output)

    def _write_text(self, targets: Mapping[TextPart, Content], code: str | None) -> None:
        target = language.target_of(code) if code else None
        roots = [self._package.edit(part) for part in dict.fromkeys(place.part for place in targets)]
        filled, writer = controls.filled_controls(roots), Writer(target)
        for place, text in targets.items():
            if place.coded:
                writer.fill(place.element, place.coded.nodes(text))
            elif place.key:
                place.element.set(place.key, legal_text(plain(text)))
            else:
                place.element.text = legal_text(plain(text))
        for root in roots:
            renumber_format_changes(root)
        if unbound := controls.store_translations(self._package, filled):
            self.warnings.append(
                f"Content controls cut loose from their data, so that Word keeps the translation: {unbound}"
            )
        if target:
            self._write_language(targets, target)

    def _write_language(self, written: Mapping[TextPart, Content], target: language.ProofingLanguage) -> None:
        package, leftwards = self._package, target.is_right_to_left
        sources = {place: plain(place.source) for place in self._places if place.coded}
        for place, source in sources.items():
            if place in written and (leftwards or language.reads_right_to_left(source)):
                language.turn_paragraph(place.element, self._styles, leftwards)
        if language.reads_right_to_left("".join(sources.values())) != leftwards:
            worded = {place.element for place in sources}
            stories = package.related(package.main, "header", "footer", "footnotes", "endnotes")
            for part in (package.main, *stories):
                language.turn_layout(package.edit(part), self._styles, leftwards, worded)
        if language.needs_shared_settings(target):
            for part in package.related(package.main, "styles", "numbering", "settings"):
                language.mark_shared_settings(package.edit(part), target)

    def _write_notes(self, written: Mapping[TextPart, Translation]) -> None:
        anchors = comments.anchors(self._package.root(self._package.main))
        notes: list[comments.Comment] = []
        for place, translation in written.items():
            paragraph = anchors.get(place.anchor)
            if paragraph is None:
                self.warnings += [f"{place.label}: {flag}" for flag in translation.flags]
                continue
            where = "" if paragraph is place.element else f"{place.label}: "
            earlier = self._ours.keys() & comments.comments_in(paragraph) if self._ours else ()
            self._unwanted.update(n for n in earlier if self._ours[n].startswith(where))
            notes += [comments.Comment(paragraph, FLAG_AUTHOR, where + flag) for flag in translation.flags]
            if translation.note and translation.opens_passage and place.anchor is not None:
                notes.append(comments.Comment(paragraph, NOTE_AUTHOR, where + translation.note))
        comments.remove_comments(self._package, self._unwanted)
        comments.add_comments(self._package, notes)
        comments.drop_empty_part(self._package)


def _segment(place: TextPart, source: Content, headers: ColumnHeaders) -> Segment:
    header = headers.above(place.element) if place.coded else None
    if place.style.is_heading:
        kind = Kind.HEADING
    elif place.style.is_listed:
        kind = Kind.ITEM
    else:
        kind = Kind.TEXT if header is None else Kind.CELL
    caption = header if header and kind is Kind.CELL else ""
    return Segment(
        source, label=place.label, kind=kind, starts_section=place.style.level == 0, caption=caption
    )
