"""A glossary as a table: a concept in each row."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from io import StringIO

from threadline_formats.errors import FormatError
from threadline_formats.glossary.grids import HEADER_WITHIN_ROWS, Grid
from threadline_formats.glossary.headers import Column, Holds, read_header
from threadline_formats.glossary.termbase import (
    ANY_SOURCE,
    ANY_TARGET,
    KEEP,
    NO,
    YES,
    Concept,
    Termbase,
    TermStatus,
    Wording,
    tidy,
    usage_of,
)
from threadline_formats.terms import Term

_Columns = Mapping[int, Column]

_UNHEADED = (Column(Holds.TERM, ANY_SOURCE), Column(Holds.TERM, ANY_TARGET), Column(Holds.NOTE))
_BETWEEN_WORDINGS = re.compile(r"\||;\s")
_BETWEEN_LISTED = re.compile(r"[|;\n]|,\s")
_ROW_NUMBER = re.compile(r"[A-Za-z]{0,4}[-#]?\d+\.?")
_STATUS_WORDS = 3
_DASHES = "-–—"  # in place of a term that is missing
_FORMULA = tuple("=+-@＝＋－＠")


def read_tables(grids: Sequence[Grid], name: str, expects_header: bool) -> Termbase:
    """Reads the terms in the grids. If any has a header, those without one are left out."""
    skipped: Grid = []
    tables = [table for grid in grids if (table := _headed(grid, skipped))]
    is_headed, warnings = bool(tables), []
    if not is_headed:
        tables = [table for grid in grids if (table := _unheaded(grid))][:1]
        warnings = [f"{name}: no header names the languages, so the columns are read as source, target, note"]
    if not tables:
        raise FormatError(
            f"{name}: no terms found. A glossary has a column for each language, headed as in en,de;"
            ' a list of names has the heading "Do not translate"'
        )
    concepts = [_concept(row, columns, is_headed) for columns, rows in tables for row in rows]
    first = next((column.language for column in tables[0][0].values() if column.holds is Holds.TERM), None)
    warnings = warnings if expects_header else []
    if skipped:
        warnings.append(
            f'{name}: rows above the header, such as "{", ".join(filter(None, skipped[0]))}", are not read.'
            " If they are terms, put a header such as en,de above them"
        )
    return Termbase(concepts, first, warnings)


def _headed(grid: Grid, skipped: Grid) -> tuple[_Columns, Grid] | None:
    """Finds a grid's header.

    A header that names two languages wins over a title that speaks of terms not to translate.
    Rows above it that look like terms are added to `skipped`.
    """
    names = None
    for position, row in enumerate(grid[:HEADER_WITHIN_ROWS]):
        below = [other for other in grid[position + 1 :] if other != row]
        # "ID" and "No" are language codes too.
        columns = read_header(
            [
                "" if cell.lower() in ("id", "no") and _is_numbering(below, n) else cell
                for n, cell in enumerate(row)
            ]
        )
        if not columns:
            continue
        is_bilingual = len({one.language for one in columns.values() if one.holds is Holds.TERM}) > 1
        terms_above = [above for above in grid[:position] if not _is_title(above, row)]
        if is_bilingual and (not terms_above or _has_long_names(row)):
            skipped += terms_above
            return columns, below
        if not terms_above and not names:
            names = columns, below
    return names


def _is_title(row: list[str], header: list[str]) -> bool:
    """Tells a title or an export date from the terms above a row that only looks like a header."""
    cells = [*filter(None, row)]
    is_smaller = len(cells) < max(2, sum(map(bool, header)))
    return (
        is_smaller
        or cells[0].startswith("#")
        or cells[0].endswith(":")
        or bool(re.search(r"\d", "".join(cells)))
    )


def _has_long_names(header: list[str]) -> bool:
    """Whether a header's names are too long to be mistaken.

    Two short words, such as "it" and "es", may well be a term and its translation.
    """
    return sum(len(cell) > 3 for cell in header) > 1


def _unheaded(grid: Grid) -> tuple[_Columns, Grid] | None:
    rows = [row for row in grid if sum(map(bool, row)) > 1 and not row[0].startswith("# ")]
    if not rows:
        return None
    used = (n for n in range(max(map(len, rows))) if any(any(row[n : n + 1]) for row in rows))
    return dict(zip((n for n in used if not _is_numbering(rows, n)), _UNHEADED, strict=False)), rows


def _is_numbering(rows: Grid, position: int) -> bool:
    cells = [row[position] for row in rows if any(row[position : position + 1])]
    return sum(bool(_ROW_NUMBER.fullmatch(cell)) or len(cell) == 36 for cell in cells) >= 0.8 * len(cells)


def _concept(row: list[str], columns: _Columns, has_synonyms: bool) -> Concept:
    cells = {n: (column, row[n]) for n, column in columns.items() if n < len(row) and row[n].strip(_DASHES)}
    terms = [cell for column, cell in cells.values() if column.holds is Holds.TERM]
    wordings = []
    for n, (column, cell) in cells.items():
        about = [
            (Holds.NOTE if other.holds is Holds.STATUS and _is_prose(text) else other.holds, text)
            for other, text in cells.values()
            if other.language in ("", column.language) and other.about in (None, n)
        ]
        note = next((_unguarded(text) for holds, text in about if holds is Holds.NOTE), "")
        if column.holds is Holds.TERM and not _is_remark(cell):
            usage = usage_of(status for holds, text in about for status in _statuses(holds, text))
            texts = _split(cell, _BETWEEN_WORDINGS if has_synonyms else None)
            wordings += [Wording(column.language, text, usage, note) for text in texts]
        elif column.holds is Holds.FORBIDDEN and cell.lower() not in YES | NO:
            texts = _split(cell, _BETWEEN_LISTED)
            wordings += [
                Wording(column.language or ANY_TARGET, text, TermStatus.FORBIDDEN, note) for text in texts
            ]
        elif column.holds is Holds.KEEP and not terms and cell.lower() not in YES | NO:
            wordings.append(Wording(ANY_SOURCE, tidy(_unguarded(cell)), TermStatus.KEEP, note))
    if any(map(_is_remark, terms)):
        return [
            one if one.usage is TermStatus.FORBIDDEN else one._replace(usage=TermStatus.KEEP)
            for one in wordings
        ]
    return wordings


def _is_remark(cell: str) -> bool:
    """Whether a cell says "DNT" or "(do not translate)" in place of a translation."""
    return cell.strip("[]()<>.! ").lower() in ("dnt", "do not translate")


def _is_prose(status: str) -> bool:
    """Whether a cell is a sentence, such as "Do not use Kappe for this", and so not about the row's term."""
    clause = re.split(r"[,;:.(]| [-–—] ", status.lower())[0]
    return len(set(clause.split()) - {"this", "the", "term", "word", "it", "anymore"}) > _STATUS_WORDS


def _statuses(holds: Holds, cell: str) -> Iterator[str]:
    said = cell.lower()
    if holds is Holds.STATUS or (holds is Holds.NOTE and _is_remark(cell)):
        yield cell
    elif holds is Holds.FORBIDDEN and said in YES:
        yield "forbidden"
    elif (holds is Holds.KEEP and (said in YES or KEEP.search(said))) or (
        holds is Holds.TRANSLATABLE and said in NO
    ):
        yield "do not translate"


def _split(cell: str, between: re.Pattern[str] | None) -> list[str]:
    texts = between.split(cell) if between and _unguarded(cell) == cell else [_unguarded(cell)]
    return [*filter(None, map(tidy, texts))]


def _needs_guard(text: str) -> bool:
    """Whether a spreadsheet would run it as a formula, or this reader would take it for more than text."""
    text = text.lstrip("'").strip()
    is_mark = text.lower() in YES | NO or _is_remark(text)
    return text.startswith(_FORMULA) or is_mark or bool(_BETWEEN_LISTED.search(text))


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell


def _guarded(text: str, between: re.Pattern[str] | None = None, marks: Sequence[str] = ()) -> str:
    """The cell with a leading apostrophe, which spreadsheets read as "text", if it needs one."""
    is_misread = _is_remark(text) or text.lower() in marks or bool(between and between.search(text))
    return (
        f"'{text}" if text.lstrip().startswith(_FORMULA) or is_misread or _unguarded(text) != text else text
    )


def spell_csv(terms: Sequence[Term], source_language: str | None, target_language: str) -> bytes:
    """The terms as CSV, with the byte-order mark without which Excel misreads UTF-8."""
    targets = max([1, *(len(term.targets) for term in terms)])
    forbidden = max([1, *(len(term.forbidden) for term in terms)])
    text = StringIO(newline="")
    writer = csv.writer(text)
    writer.writerow(
        [source_language or "Source", *[target_language] * targets, *["Forbidden"] * forbidden, "Note"]
    )
    for term in terms:
        wordings = [_guarded(wording, _BETWEEN_WORDINGS) for wording in (term.source, *term.targets)]
        banned = [_guarded(wording, _BETWEEN_LISTED, [*YES, *NO]) for wording in term.forbidden]
        padding = [""] * (targets - len(term.targets)), [""] * (forbidden - len(banned))
        writer.writerow([*wordings, *padding[0], *banned, *padding[1], _guarded(term.note)])
    return text.getvalue().encode("utf-8-sig")
