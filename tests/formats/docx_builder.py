"""Word files for tests, built from short pieces of XML, and ways to look into them."""

import re
import zipfile

from lxml import etree

from tests.formats.contract import shouted
from threadline_formats.document import ReadOptions, read_document
from threadline_formats.text.segment import Role, Translation, is_legal

BASE = "http://schemas.openxmlformats.org"
NAMESPACES = {
    "w": f"{BASE}/wordprocessingml/2006/main",
    "r": f"{BASE}/officeDocument/2006/relationships",
    "a": f"{BASE}/drawingml/2006/main",
    "c": f"{BASE}/drawingml/2006/chart",
    "dgm": f"{BASE}/drawingml/2006/diagram",
    "wp": f"{BASE}/drawingml/2006/wordprocessingDrawing",
    "mc": f"{BASE}/markup-compatibility/2006",
    "dsp": "http://schemas.microsoft.com/office/drawing/2008/diagram",
    "w14": "http://schemas.microsoft.com/office/word/2010/wordml",
    "w15": "http://schemas.microsoft.com/office/word/2012/wordml",
    "v": "urn:schemas-microsoft-com:vml",
}
STYLES = """<w:styles>
<w:style w:styleId="Kop1"><w:name w:val="heading 1"/><w:rPr><w:b/><w:sz w:val="32"/></w:rPr></w:style>
<w:style w:styleId="Mine"><w:name w:val="Mine"/><w:basedOn w:val="Kop1"/></w:style>
<w:style w:styleId="Inhoud"><w:name w:val="toc 1"/></w:style>
<w:style w:styleId="Secret"><w:name w:val="Secret"/><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:styleId="Arabic"><w:name w:val="Arabic"/><w:pPr><w:bidi/></w:pPr></w:style>
</w:styles>"""
BOLD = "<w:b/>"
TAB = "<w:r><w:tab/></w:r>"
NOTE = '<w:r><w:footnoteReference w:id="7"/></w:r>'


def r(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def p(*parts, style=""):
    inside = "".join(part if part.startswith("<") else r(part) for part in parts)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{inside}</w:p>'


def mark(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def opening(instruction):
    return f"{mark('begin')}<w:r><w:instrText>{instruction}</w:instrText></w:r>{mark('separate')}"


def field(instruction, result):
    return opening(instruction) + r(result) + mark("end")


def bookmark(name, inside):
    return f'<w:bookmarkStart w:id="1" w:name="{name}"/>{inside}<w:bookmarkEnd w:id="1"/>'


def link(inside, anchor="top"):
    return f'<w:hyperlink w:anchor="{anchor}">{inside}</w:hyperlink>'


def inserted(inside, author="A"):
    return f'<w:ins w:id="3" w:author="{author}">{inside}</w:ins>'


def control(settings, inside):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{inside}</w:sdtContent></w:sdt>"


def drawing(inside):
    return f"<w:r><w:drawing><wp:anchor>{inside}</wp:anchor></w:drawing></w:r>"


def footnotes(text):
    mark = "<w:r><w:footnoteRef/></w:r>"
    return f'<w:footnotes><w:footnote w:id="7">{p(mark, " " + text)}</w:footnote></w:footnotes>'


def write_docx(folder, body, main="document", is_strict=False, **parts):
    """Each keyword is a kind of part, and also its name and the id of its relationship."""

    def relationships(links):
        rows = "".join(
            f'<Relationship Id="{kind}" Type="{NAMESPACES["r"]}/{kind}" Target="{name}.xml"/>'
            for kind, name in links
        )
        return f'<Relationships xmlns="{BASE}/package/2006/relationships">{rows}</Relationships>'

    declared = "".join(f' xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    parts = {"styles": STYLES, **parts}
    stories = {**parts, main: f"<w:document><w:body>{body}<w:sectPr/></w:body></w:document>"}
    media = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    members = {
        "[Content_Types].xml": f'<Types xmlns="{BASE}/package/2006/content-types">'
        '<Default Extension="xml" ContentType="application/xml"/>'
        f'<Override PartName="/word/{main}.xml" ContentType="{media}"/></Types>',
        "_rels/.rels": relationships([("officeDocument", f"/word/{main}")]),
        f"word/_rels/{main}.xml.rels": relationships([*((kind, kind) for kind in parts), ("footer", "lost")]),
        **{f"word/{name}.xml": xml.replace(">", f"{declared}>", 1) for name, xml in stories.items()},
    }
    with zipfile.ZipFile(path := folder / "manual.docx", "w") as archive:
        for name, xml in members.items():
            strict = re.sub(rf"{BASE}/(\w+ml|officeDocument)/2006", r"http://purl.oclc.org/ooxml/\1", xml)
            archive.writestr(name, strict if is_strict else xml)
    return path


def shown(text):
    forms = {Role.OPEN: "<{}>", Role.CLOSE: "</{}>", Role.SINGLE: "<{}/>"}
    return "".join(part if isinstance(part, str) else forms[part.role].format(part.kind) for part in text)


def sources(path, **options):
    return [shown(segment.source) for segment in read_document(path, ReadOptions(**options)).segments]


def translated(path, change=shouted, language="fr", **notes):
    document, output = read_document(path), path.with_stem(f"{path.stem}.out")
    targets = [change(segment.source) for segment in document.segments]
    assert all(map(is_legal, (segment.source for segment in document.segments), targets))
    document.write(output, {n: Translation(target, **notes) for n, target in enumerate(targets)}, language)
    return output


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def find(path, xpath, part="document"):
    return etree.fromstring(members(path)[f"word/{part}.xml"]).xpath(xpath, namespaces=NAMESPACES)


def texts(path, part="document"):
    return [e.xpath("string()") for e in find(path, "//w:p[not(.//w:p)] | //a:p", part)]


def comments(path):
    found = find(path, "//w:comment", "comments")
    return [(e.get(f"{{{NAMESPACES['w']}}}author"), e.xpath("string()")) for e in found]


MIXED = "".join([
    p(bookmark("_Toc1", r("Care of the pump")), style="Kop1"),
    p("Always press ", r("Stop", BOLD), " before you open", NOTE, " the ", link(r("lid")), " of the tank."),
    p("The table on page ", field("PAGEREF x", "4"), " explains ", field("REF y", "the parts"), " in full."),
    p("Then please wait ", inserted(r("ten ")), "minutes for ", bookmark("it", r("the water")), " to cool."),
    f"<w:tbl><w:tblPr/><w:tr><w:tc>{p('Filter', TAB, 'weekly')}</w:tc></w:tr></w:tbl>",
])  # fmt: skip
