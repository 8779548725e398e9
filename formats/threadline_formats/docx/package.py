"""The zip of XML parts that a Word file is. Parts are found through relationships, never by name."""

from __future__ import annotations

import posixpath
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from threadline_formats.docx.properties import beside, remove, short
from threadline_formats.errors import FormatError
from threadline_formats.files import Archive, atomic_write, read_bytes
from threadline_formats.xmlfile import Element, XmlFile

_CONTENT_TYPES = "[Content_Types].xml"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_NO_RELATIONSHIPS = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'
_OTHER_DOCUMENTS = {"workbook": "an Excel workbook", "presentation": "a PowerPoint presentation"}


class Relationship(NamedTuple):
    kind: str
    part: str
    element: Element


class Package:
    def __init__(self, path: Path) -> None:
        self._archive = Archive(read_bytes(path), path.name)
        # Part names ignore case, and some writers use Windows' separator.
        self._members = {_key(member): member for member in self._archive.names}
        self._parsed: dict[str, XmlFile] = {}
        self._links: dict[str, dict[str, Relationship]] = {}
        self._changed: dict[str, XmlFile | None] = {}
        mains = self.related("", "officeDocument")
        if not mains or _key(_CONTENT_TYPES) not in self._members:
            what = "an OpenDocument file" if "mimetype" in self._members else "a zip archive"
            raise FormatError(f"{path.name}: this is {what} with no Word document in it. Save it as .docx")
        self.main = mains[0]
        if (top := short(self.root(self.main).tag)) != "document":
            what = _OTHER_DOCUMENTS.get(top, "another kind of Office file")
            raise FormatError(f"{path.name}: this is {what}, not what its extension says")

    def root(self, part: str) -> Element:
        if part not in self._parsed:
            self._parsed[part] = XmlFile(self._archive.read(part), f"{self._archive.name} ({part})")
        return self._parsed[part].root

    def edit(self, part: str) -> Element:
        """A part's tree, for changing. Only parts that were asked for in this way are written anew."""
        root = self.root(part)
        self._changed[part] = self._parsed[part]
        return root

    def links(self, part: str) -> dict[str, Relationship]:
        """A part's relationships by id, without external or broken ones. The package's own are at ""."""
        if part not in self._links:
            listing = self._members.get(_key(_listing(part)))
            self._links[part] = {}
            for element in self.root(listing).iterchildren("{*}Relationship") if listing else ():
                path = posixpath.join("/", posixpath.dirname(_slashed(part)), element.get("Target", ""))
                target = self._members.get(_key(posixpath.normpath(_slashed(path))))
                if target and element.get("TargetMode") != "External":
                    kind = element.get("Type", "").rpartition("/")[2]
                    self._links[part][element.get("Id", "")] = Relationship(kind, target, element)
        return self._links[part]

    def related(self, part: str, *kinds: str) -> list[str]:
        """The related parts, without the empty ones that some writers leave behind."""
        found = dict.fromkeys(link.part for link in self.links(part).values() if link.kind in kinds)
        return [part for part in found if part in self._parsed or self._archive.read(part).strip()]

    def add(self, kind: str, xml: str) -> str:
        """A new part of the main document, such as "comments", in place of any broken link to one."""
        names = (posixpath.join(posixpath.dirname(self.main), f"{kind}{n or ''}.xml") for n in count())
        part = next(name for name in names if _key(name) not in self._members)
        self._create(part, xml)
        if _key(_listing(self.main)) not in self._members:
            self._create(_listing(self.main), _NO_RELATIONSHIPS)
        self._unlist(kind, part)
        family = next(link for link in self.links("").values() if link.part == self.main).element
        links, types = self._directories()
        taken = {link.get("Id") for link in links}
        link = {
            "Id": next(f"rId{n}" for n in count(1) if f"rId{n}" not in taken),
            "Type": f"{family.get('Type', '').rpartition('/')[0]}/{kind}",
            "Target": posixpath.basename(part),
        }
        links.append(links.makeelement(beside(links.tag, "Relationship"), link))
        media = f"application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"
        override = {"PartName": f"/{part}", "ContentType": media}
        types.append(types.makeelement(beside(types.tag, "Override"), override))
        return part

    def drop(self, kind: str, part: str) -> None:
        self._unlist(kind, part)
        self._changed[part] = None

    def write(self, output: Path) -> None:
        changes = {part: xml.to_bytes() if xml else None for part, xml in self._changed.items()}
        with atomic_write(output) as file:
            self._archive.write(file, changes)

    def _create(self, part: str, xml: str) -> None:
        self._members[_key(part)] = part
        self._parsed[part] = self._changed[part] = XmlFile(f"{_DECLARATION}{xml}".encode(), part)

    def _directories(self) -> tuple[Element, Element]:
        links, types = (self._members[_key(name)] for name in (_listing(self.main), _CONTENT_TYPES))
        return self.edit(links), self.edit(types)

    def _unlist(self, kind: str, part: str) -> None:
        links, types = self._directories()
        for entry in [*links, *types]:
            if entry.get("Type", "").endswith(f"/{kind}") or _key(entry.get("PartName", "")) == _key(part):
                remove(entry)
        self._links.pop(self.main, None)


def _slashed(name: str) -> str:
    return name.replace("\\", "/")


def _key(name: str) -> str:
    return unquote(_slashed(name)).lstrip("/").lower()


def _listing(part: str) -> str:
    folder, name = posixpath.split(_slashed(part))
    return posixpath.join(folder, "_rels", f"{name}.rels")
