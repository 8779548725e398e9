"""The two-column Word table in which a client reviews a translation."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from threadline_formats.document import NOTE_AUTHOR
from threadline_formats.docx.package import Package
from threadline_formats.docx.properties import attribute
from threadline_formats.staging import atomic_write
from threadline_formats.text import languages
from threadline_formats.xmlfile import Element, local_name
from threadline_formats.xmltext import text

TAG = re.compile(r"(⟦/?\d+[^⟦⟧]*⟧)")

_TITLE = f"{NOTE_AUTHOR} review of "
# A client may type above the title.
_TITLE_WITHIN_PARAGRAPHS = 30
_ADVICE = (
    "Edit the right column only; tracked changes are fine. Keep the tags in ⟦brackets⟧:"
    " they stand for formatting, links and line breaks."
)
_NUMBER = re.compile(r"#(\d+)(?: ([0-9a-f]{8}))?\s*")
_GREY = '<w:color w:val="767676"/>'
_SPACES = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011", "softHyphen": "\xad"}


class ReviewRow(NamedTuple):
    """A row of the table."""

    number: int | None
    checksum: str | None
    """Of the target as it was sent. It is hidden text, and tells whether the client changed the row."""
    source: str
    target: str
    comments: tuple[str, ...] = ()


def write_table(
    output: Path, name: str, lines: Iterable[ReviewRow], source: str | None, target: str | None
) -> None:
    import docx
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    document = docx.Document()
    document.core_properties.author, document.core_properties.comments = NOTE_AUTHOR, ""
    document.add_heading(_TITLE + name, 2)
    document.add_paragraph(_ADVICE)
    table = document.add_table(1, 2, "Table Grid")
    table.autofit = False
    for cell, title, code in zip(
        table.rows[0].cells, ("Source", "Translation"), (source, target), strict=True
    ):
        cell.paragraphs[0].add_run(f"{title} ({languages.name(code)})" if code else title).bold = True
    # Rows are spelled out, as python-docx takes longer for each than for the one before.
    rows = "".join(_row(line, source, target) for line in lines)
    table._tbl.extend(parse_xml(f"<w:tbl {nsdecls('w')}>{rows}</w:tbl>"))
    with atomic_write(output) as file:
        document.save(file)


def _row(line: ReviewRow, source: str | None, target: str | None) -> str:
    number = _run(f"#{line.number}", f'{_GREY}<w:sz w:val="14"/>') + _run(f" {line.checksum}", "<w:vanish/>")
    left = f"<w:p>{number}</w:p>{_paragraph(line.source, source)}"
    return f"<w:tr><w:tc>{left}</w:tc><w:tc>{_paragraph(line.target, target)}</w:tc></w:tr>"


def _paragraph(words: str, language: str | None) -> str:
    code = languages.parse(language).tag if language and languages.is_sound(language) else ""
    leftwards = bool(code) and languages.is_right_to_left(code)
    look = f'<w:lang w:val="{code}" w:eastAsia="{code}" w:bidi="{code}"/>' if code else ""
    direction, look = ("<w:pPr><w:bidi/></w:pPr>", f"<w:rtl/>{look}") if leftwards else ("", look)
    runs = (
        _run(piece, f"<w:noProof/>{_GREY}" if n % 2 else look)
        for n, piece in enumerate(TAG.split(words))
        if piece
    )
    return f"<w:p>{direction}{''.join(runs)}</w:p>"


def _run(words: str, look: str) -> str:
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text(words)}</w:t></w:r>'


def reviewed_name(package: Package) -> str | None:
    """The XLIFF that a table was made from; None for any other document."""
    firsts = map(_reading, islice(package.root(package.main).iter("{*}p"), _TITLE_WITHIN_PARAGRAPHS))
    return next((each.removeprefix(_TITLE).strip() for each in firsts if each.startswith(_TITLE)), None)


def read_table(package: Package) -> Iterator[ReviewRow]:
    """The table's rows, with tracked changes accepted."""
    comments = {
        attribute(comment, "id"): " ".join(map(_reading, comment.iter("{*}p")))
        for part in package.related(package.main, "comments")
        for comment in package.root(part).iter("{*}comment")
    }
    for position, row in enumerate(package.root(package.main).iter("{*}tr")):
        source, target, *_ = [
            " ".join(filter(None, map(_reading, c.iter("{*}p")))) for c in row.iter("{*}tc")
        ] + ["", ""]
        remarks = tuple(comments.get(attribute(mark, "id"), "") for mark in row.iter("{*}commentReference"))
        if found := _NUMBER.match(source):
            yield ReviewRow(int(found[1]), found[2], source[found.end() :], target, remarks)
        elif position:  # the first is the header, unless the client removed it
            yield ReviewRow(None, None, source, target, remarks)


def _reading(paragraph: Element) -> str:
    runs = (
        run
        for run in paragraph.iter("{*}r")
        if next(run.iterancestors("{*}del", "{*}moveFrom"), None) is None
    )
    parts = ((local_name(part), part.text) for run in runs for part in run)
    return "".join(words or "" if name == "t" else _SPACES.get(name, "") for name, words in parts)
