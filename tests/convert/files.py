"""Small input files, and the edits that people and CAT tools make to them."""

import re

import docx

from threadline_formats.document import read_document
from threadline_formats.text.segment import plain

V1 = '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">'


def write_docx(path, *paragraphs):
    """Text between asterisks is bold, and between underscores italic."""
    document = docx.Document()
    for text in paragraphs:
        paragraph = document.add_paragraph()
        for piece in filter(None, re.split(r"(\*.*?\*|_.*?_)", text)):
            run = paragraph.add_run(piece.strip("*_"))
            run.bold, run.italic = piece[0] == "*" or None, piece[0] == "_" or None
    document.save(path)
    return path


def paragraphs(path):
    def spelled(run):
        mark = "*" if run.bold else "_" if run.italic else ""
        return f"{mark}{run.text}{mark}" if run.text else ""

    return ["".join(map(spelled, each.runs)) for each in docx.Document(path).paragraphs]


def write_srt(path, texts, start=0, step=4):
    def clock(seconds):
        return f"00:{int(seconds) // 60:02}:{seconds % 60:06.3f}".replace(".", ",")

    times = (start + step * n for n in range(len(texts)))
    cues = (f"{clock(at)} --> {clock(at + step - 1)}\n{text}" for at, text in zip(times, texts, strict=True))
    path.write_text("".join(f"{n}\n{cue}\n\n" for n, cue in enumerate(cues, 1)), encoding="utf-8")
    return path


def write_xliff(path, units):
    file = '<file original="app" datatype="plaintext" source-language="en" target-language="de">'
    path.write_text(f"{V1}{file}<body>{units}</body></file></xliff>", encoding="utf-8")
    return path


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text(encoding="utf-8"), flags=re.S)
    assert count, pattern
    path.write_text(text, encoding="utf-8")


def fill(path, *targets):
    """Gives the units these targets, in order. None leaves one out."""
    remaining = iter(targets)
    edit(path, "</source>", lambda end: end[0] + (f"<target>{t}</target>" if (t := next(remaining)) else ""))


def pairs(path):
    return [(plain(each.source), plain(each.target)) for each in read_document(path).segments]


def statuses(path):
    return [each.status.value for each in read_document(path).segments]
