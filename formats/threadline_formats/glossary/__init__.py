"""Glossary files: TBX, MultiTerm XML, and tables as text or in a workbook."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from threadline_formats.errors import FormatError
from threadline_formats.files import atomic_write, read_bytes
from threadline_formats.glossary.grids import text_grid, workbook_grids
from threadline_formats.glossary.tables import read_tables, spell_csv
from threadline_formats.glossary.termbase import Termbase
from threadline_formats.glossary.termbase_xml import read_termbase_xml, spell_tbx
from threadline_formats.terms import Term

__all__ = ["GLOSSARY_SUFFIXES", "Termbase", "read_glossary", "write_glossary"]

_XML = (".tbx", ".xml", ".mtf")
_WORKBOOKS = (".xlsx", ".xlsm")
_OMEGAT = (".txt", ".tab", ".utf8")
GLOSSARY_SUFFIXES = (*_XML, ".csv", ".tsv", *_WORKBOOKS, *_OMEGAT)

_ADVICE = {
    ".sdltb": "Export it from MultiTerm as XML",
    ".xls": "Save it as .xlsx",
    ".ods": "Save it as .xlsx",
    ".numbers": "Export it as .xlsx",
}
_WRITERS = {".csv": spell_csv, ".tbx": spell_tbx}


def read_glossary(path: Path, encoding: str | None = None) -> Termbase:
    """Reads a glossary file. `encoding` is that of a text file; it is detected when None."""
    suffix = path.suffix.lower()
    if suffix not in GLOSSARY_SUFFIXES:
        advice = _ADVICE.get(suffix, f"Use one of {' '.join(GLOSSARY_SUFFIXES)}")
        raise FormatError(f"{path.name}: not a kind of glossary that Threadline reads. {advice}")
    data = read_bytes(path)
    if suffix in _XML:
        return read_termbase_xml(data, path.name)
    grids = (
        workbook_grids(data, path.name) if suffix in _WORKBOOKS else [text_grid(data, path.name, encoding)]
    )
    return read_tables(grids, path.name, expects_header=suffix not in _OMEGAT)


def write_glossary(
    path: Path, terms: Iterable[Term], source_language: str | None, target_language: str
) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise FormatError(f"{path.name}: a glossary is written as {' or '.join(_WRITERS)}")
    data = _WRITERS[path.suffix.lower()](list(terms), source_language, target_language)
    with atomic_write(path) as file:
        file.write(data)
