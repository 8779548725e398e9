"""Trados, memoQ and Xcode packages."""

import json
import zipfile

import pytest

from tests.formats.contract import AdapterContract
from tests.formats.xliff_files import SDL, read, translate, unit, version1
from threadline_formats.document import read_document
from threadline_formats.errors import FormatError
from threadline_formats.text.segment import Status

BODY = unit('Fill <g id="1">the tank</g> now') + unit("Wait a while")


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def trados_package(folder, languages=("fr",)):
    members = {"job.sdlproj": '<PackageProject PackageType="ProjectPackage"/>', "Tm/../../main.tmx": "<tmx/>"}
    for language in ("en", *languages):
        file = version1(folder, BODY, on_root=SDL, language=languages[0] if language == "en" else language)
        members |= {f"{language}/{name}.sdlxliff": file.read_bytes() for name in "ab"}
    return zipped(folder / "job.sdlppx", members)


class TestTradosPackage(AdapterContract):
    def build(self, folder):
        return trados_package(folder)


class TestMemoQPackage(AdapterContract):
    def build(self, folder):
        file = version1(folder, BODY, on_root='xmlns:mq="MQXliff"')
        return zipped(folder / "a.mqxlz", {"document.mqxliff": file.read_bytes(), "skeleton.xml": "<s/>"})


class TestXcodeCatalog(AdapterContract):
    def build(self, folder, language="fr"):
        catalog = folder / "app.xcloc"
        (catalog / "Localized Contents").mkdir(parents=True, exist_ok=True)
        version1(catalog / "Localized Contents", BODY, f"{language}.xliff", language=language)
        (catalog / "contents.json").write_text(json.dumps({"targetLocale": language, "version": "1.0"}))
        (catalog / "Notes.txt").write_text("kept")
        return catalog

    def test_a_base_export_becomes_the_new_languages_catalog(self, tmp_path):
        catalog = self.build(tmp_path, "en")
        translate(catalog, language="de")
        output = translate(catalog)
        files = sorted(file.name for file in output.rglob("*.*"))
        assert files == ["Notes.txt", "contents.json", "fr.xliff"]
        assert json.loads((output / "contents.json").read_text()) == {"targetLocale": "fr", "version": "1.0"}
        assert sorted(tmp_path.iterdir()) == [output, catalog]


def test_a_return_package_changes_only_the_target_folder_and_its_type(tmp_path):
    path = trados_package(tmp_path, ("de", "fr"))
    output = translate(path, suffix=".sdlrpx")
    with zipfile.ZipFile(path) as before, zipfile.ZipFile(output) as after:
        changed = [name for name in before.namelist() if before.read(name) != after.read(name)]
        assert b'PackageType="ReturnPackage"' in after.read("job.sdlproj")
    assert changed == ["job.sdlproj", "fr/a.sdlxliff", "fr/b.sdlxliff"]
    assert [s.status for s in read(output)] == [Status.DRAFT] * 4


def test_with_no_language_asked_for_each_target_folder_is_read(tmp_path):
    segments = read(trados_package(tmp_path, ("de", "fr")), language=None)
    assert [s.languages for s in segments] == [None] * 4 + [("en", "fr")] * 4


def test_memories_are_unpacked_into_the_folder_whatever_their_names(tmp_path):
    [memory] = read_document(trados_package(tmp_path)).memories(tmp_path / "memories")
    assert (memory.parent, memory.suffix, memory.read_text()) == (tmp_path / "memories", ".tmx", "<tmx/>")


def test_a_package_with_nothing_to_translate_is_refused(tmp_path):
    with pytest.raises(FormatError, match=r"no \.sdlxliff file"):
        read(zipped(tmp_path / "job.sdlppx", {"job.sdlproj": "<p/>"}))
