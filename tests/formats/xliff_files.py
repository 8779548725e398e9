"""Small XLIFF files, and short ways to translate and look at them."""

from lxml import etree

from tests.formats.contract import shouted
from threadline_formats.document import ReadOptions, read_document
from threadline_formats.text.segment import Role, Status, Translation

SDL = 'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"'
_SHAPES = {Role.OPEN: "<{}>", Role.CLOSE: "</{}>", Role.SINGLE: "<{}/>"}


def unit(source, target=None, on_unit="", on_target="", after=""):
    translation = "" if target is None else f"<target {on_target}>{target}</target>"
    return f'<trans-unit id="u" {on_unit}><source>{source}</source>{translation}{after}</trans-unit>'


def version1(folder, body, name="a.xlf", on_root="", language="fr", before="", header=""):
    target = f'target-language="{language}"' if language else ""
    (folder / name).write_text(
        f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" {on_root}>{before}'
        f'<file original="a" datatype="plaintext" source-language="en" {target}>{header}'
        f"<body>{body}</body></file></xliff>",
        encoding="utf-8",
    )
    return folder / name


def version2(folder, body):
    (folder / "a.xlf").write_text(
        '<xliff version="2.0" xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en">'
        f'<file id="f">{body}</file></xliff>',
        encoding="utf-8",
    )
    return folder / "a.xlf"


def read(path, language="fr"):
    return read_document(path, ReadOptions(target_language=language)).segments


def translate(path, only=None, language="fr", make=None, suffix=None, **details):
    """Shouts the open segments and drafts, or those at the positions in `only`. Gives the output's path."""
    document = read_document(path, ReadOptions(target_language=language))
    make = make or (lambda segment: Translation(shouted(segment.source), **details))
    unfinished = [n for n, s in enumerate(document.segments) if s.status in (Status.OPEN, Status.DRAFT)]
    output = path.with_name(f"{path.stem}-out{suffix or path.suffix}")
    document.write(output, {n: make(document.segments[n]) for n in only or unfinished}, language)
    return output


def all_of(path, query):
    return etree.parse(path).xpath(query)


def shown(text):
    return "".join(part if isinstance(part, str) else _SHAPES[part.role].format(part.id) for part in text)
