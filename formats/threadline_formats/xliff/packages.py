"""Packages of XLIFF files: Trados's .sdlppx and .sdlrpx, memoQ's .mqxlz and Xcode's .xcloc folder."""

from __future__ import annotations

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from threadline_formats.document import Document, ReadOptions
from threadline_formats.errors import FormatError
from threadline_formats.files import Archive, read_bytes
from threadline_formats.staging import atomic_write, staged, write_errors
from threadline_formats.text import languages
from threadline_formats.text.segment import Segment, Translation
from threadline_formats.xliff.document import XliffDocument, is_same_language
from threadline_formats.xmlfile import XmlFile

_MEMORIES = (".sdltm", ".tmx")
_LOCALIZED = "Localized Contents"
_MANIFEST = "contents.json"


class _XliffPackage(Document):
    """Several documents read as one."""

    def __init__(self, documents: dict[str, XliffDocument]) -> None:
        self._documents = documents
        first = next(iter(documents.values()))
        self.source_language, self.target_language = first.source_language, first.target_language
        self.segments = [s for document in documents.values() for s in self._with_languages(document)]
        self.warnings = [warning for document in documents.values() for warning in document.warnings]

    def remove_notes(self) -> int:
        return sum(document.remove_notes() for document in self._documents.values())

    def _with_languages(self, document: XliffDocument) -> list[Segment]:
        source, target = document.source_language, document.target_language
        is_usual = is_same_language(source, self.source_language) and is_same_language(
            target, self.target_language
        )
        if is_usual or not (source and target):
            return document.segments
        return [replace(s, languages=s.languages or (source, target)) for s in document.segments]

    def _members(self, translations: Mapping[int, Translation], language: str | None) -> dict[str, bytes]:
        members, first = {}, 0
        for name, document in self._documents.items():
            positions = range(first, first + len(document.segments))
            own = {n - first: translations[n] for n in positions if n in translations}
            members[name], first = document.to_bytes(own, language), positions.stop
        self.warnings = [warning for document in self._documents.values() for warning in document.warnings]
        return members


class ZipPackage(_XliffPackage):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._archive = Archive(read_bytes(path), path.name)
        is_trados = path.suffix.lower() != ".mqxlz"
        suffix = ".sdlxliff" if is_trados else ".mqxliff"
        documents = {
            name: XliffDocument(self._archive.read(name), f"{path.name}: {name}", options)
            for name in self._named(suffix)
        }
        if is_trados:
            documents = _in_target_folders(documents, options.target_language)
        if not documents:
            place = " in a target language's folder" if is_trados else ""
            raise FormatError(f"{path.name}: the package has no {suffix} file{place}. Ask for a new one")
        super().__init__(documents)

    def memories(self, folder: Path) -> Sequence[Path]:
        paths = []
        for number, name in enumerate(self._named(*_MEMORIES), 1):
            # A member's own name could lead out of the folder.
            paths.append(folder / f"memory-{number}{_member_path(name).suffix.lower()}")
            with atomic_write(paths[-1]) as file:
                file.write(self._archive.read(name))
        return paths

    def write(self, output: Path, translations: Mapping[int, Translation], language: str | None) -> None:
        changes = self._members(translations, language)
        if output.suffix.lower() == ".sdlrpx":
            for name in self._named(".sdlproj"):
                project = XmlFile(self._archive.read(name), f"{self._archive.name}: {name}")
                project.root.set("PackageType", "ReturnPackage")
                changes[name] = project.to_bytes()
        with atomic_write(output) as file:
            self._archive.write(file, changes)

    def _named(self, *suffixes: str) -> list[str]:
        names = (name for name in self._archive.names if name.lower().endswith(suffixes))
        return [name for name in names if not name.startswith("__MACOSX/")]


def _member_path(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))


def _in_target_folders(documents: dict[str, XliffDocument], wanted: str | None) -> dict[str, XliffDocument]:
    """The documents in the wanted language's folder, or else in the folders of all target languages."""
    targets = {
        name: document
        for name, document in documents.items()
        if not is_same_language(_member_path(name).parts[0], document.source_language)
    }
    chosen = {
        name: document
        for name, document in targets.items()
        if wanted and languages.fit(document.target_language or wanted, wanted) is languages.Fit.SAME
    }
    return chosen or targets


class XcodeCatalog(_XliffPackage):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path = path
        files = sorted((path / _LOCALIZED).glob("*.xliff"))
        if not files or (path / _LOCALIZED).is_symlink():
            raise FormatError(
                f"{path.name}: not an Xcode catalog, which is a folder with an .xliff file in '{_LOCALIZED}'"
            )
        super().__init__(
            {f.name: XliffDocument(read_bytes(f), f"{path.name}: {f.name}", options) for f in files}
        )
        try:
            self._manifest = dict(json.loads(read_bytes(path / _MANIFEST)))
        except (ValueError, TypeError) as error:
            raise FormatError(f"{path.name}: {_MANIFEST} is damaged. Export the catalog again") from error

    def write(self, output: Path, translations: Mapping[int, Translation], language: str | None) -> None:
        changes = {f"{_LOCALIZED}/{n}": data for n, data in self._members(translations, language).items()}
        replaced = list(changes)
        if language and is_same_language(self.target_language or self.source_language, self.source_language):
            # A base export becomes the catalog of the new language.
            manifest = {**self._manifest, "targetLocale": language}
            if len(changes) == 1:
                changes = {f"{_LOCALIZED}/{language}.xliff": changes.popitem()[1]}
            changes[_MANIFEST] = json.dumps(manifest, indent=2, ensure_ascii=False).encode()
        with write_errors(output), staged(output, [self._path]) as staging:
            copy = shutil.copytree(self._path, staging.path, symlinks=True)
            for name in {*replaced, *changes}:
                (copy / name).unlink(missing_ok=True)
            for name, data in changes.items():
                (copy / name).write_bytes(data)
            staging.place(output)
