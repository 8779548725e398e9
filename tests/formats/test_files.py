"""Limits, refusals and atomic writes, which all adapters share."""

import http.server
import struct
import subprocess
import sys
import threading
import zipfile
from io import BytesIO
from pathlib import Path

import pytest

from tests.formats.docx_builder import p, write_docx
from threadline_formats import files
from threadline_formats.document import read_document
from threadline_formats.errors import FormatError
from threadline_formats.files import Archive, OutputInUseError, atomic_write
from threadline_formats.xmlfile import MAX_DEPTH, XmlFile

OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
CAPPED_READ = """
import pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
from threadline_formats.document import read_document
from threadline_formats.errors import FormatError
try:
    read_document(pathlib.Path(sys.argv[1]))
except FormatError as error:
    print(error)
"""


def zipped(members):
    with zipfile.ZipFile(buffer := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def with_directory_entry(data, offset, layout, value):
    """Changes what a zip's directory says of its last member."""
    changed = bytearray(data)
    struct.pack_into(layout, changed, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(changed)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
class TestLimits:
    def refusal(self, path):
        done = subprocess.run([sys.executable, "-c", CAPPED_READ, path], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def test_a_file_over_the_size_limit(self, tmp_path):
        with (path := tmp_path / "big.docx").open("wb") as file:
            file.truncate(files.MAX_FILE_BYTES + 1)
        assert "big.docx: larger than the limit of 512 MB" in self.refusal(path)

    def test_a_zip_that_unzips_past_the_limit(self, tmp_path):
        path = tmp_path / "big.docx"
        path.write_bytes(with_directory_entry(zipped({"a": "b"}), 24, "<I", files.MAX_UNZIPPED_BYTES + 1))
        assert "big.docx: unzips to more than the limit of 1024 MB" in self.refusal(path)

    def test_a_zip_of_too_many_members(self, tmp_path):
        path = tmp_path / "many.docx"
        path.write_bytes(zipped(dict.fromkeys(map(str, range(files.MAX_ZIP_MEMBERS + 1)), "")))
        assert "50,000 members" in self.refusal(path)

    @pytest.mark.parametrize("depth", [MAX_DEPTH, 100_000])
    def test_nesting_past_the_limit(self, tmp_path, depth):
        path = write_docx(tmp_path, "<w:tc>" * depth + "</w:tc>" * depth)
        assert "deeper than the limit of 200" in self.refusal(path)

    def test_nesting_just_within_the_limit_is_read(self, tmp_path):
        depth = MAX_DEPTH - 6
        path = write_docx(tmp_path, p("<w:dir>" * depth + "<w:r><w:t>Deep</w:t></w:r>" + "</w:dir>" * depth))
        assert self.refusal(path) == ""

    def test_entities_that_multiply(self, tmp_path):
        entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
        xml = f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a b="&e10;">&e10;</a>'
        (path := tmp_path / "many.docx").write_bytes(zipped({"_rels/.rels": xml}))
        assert "entit" in self.refusal(path)


class TestRefusals:
    @pytest.mark.parametrize(
        ("name", "data", "cause"),
        [
            ("a.docx", OFFICE + "EncryptedPackage".encode("utf-16-le"), "the file is encrypted"),
            ("a.docx", with_directory_entry(zipped({"a": "b"}), 8, "<H", 1), "the archive is encrypted"),
            ("a.docx", OFFICE, "old Office file"),
            ("a.doc", OFFICE, "old Word file"),
            ("a.docx", zipped({"a": "b"})[:-30], "cut short"),
            ("a.docx", with_directory_entry(zipped({"_rels/.rels": "<a/>"}), 16, "<I", 1), "damaged at"),
            ("a.docx", b"%PDF-1.7", "a PDF file"),
            ("a.docx", b"{\\rtf1}", "an RTF file"),
            ("a.docx", zipped({"mimetype": "text"}), "an OpenDocument file"),
            ("a.docx", b"", "empty"),
            ("a.pages", b"words", "not a kind of file"),
        ],
        ids=lambda value: value if isinstance(value, str) else "",
    )
    def test_the_message_names_the_file_and_the_cause(self, tmp_path, name, data, cause):
        (path := tmp_path / name).write_bytes(data)
        with pytest.raises(FormatError, match=f"^{name}: .*{cause}"):
            read_document(path)

    def test_a_member_longer_than_it_says_is_not_read_past_that(self):
        archive = Archive(with_directory_entry(zipped({"a": "b" * 10_000}), 24, "<I", 10), "a.docx")
        with pytest.raises(FormatError, match="damaged"):
            archive.read("a")

    def test_ill_formed_xml_is_refused_with_its_line(self):
        with pytest.raises(FormatError, match=r"a\.xlf, line 2: not well-formed"):
            XmlFile(b"<a>\n<b></a>", "a.xlf")


class TestXml:
    def test_an_entity_is_never_read_from_a_file(self, tmp_path):
        (other := tmp_path / "other.txt").write_text("private")
        with pytest.raises(FormatError, match="never expands"):
            XmlFile(f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]><a>&e;</a>'.encode(), "a.xlf")

    def test_a_dtd_is_kept_but_never_loaded(self, tmp_path):
        (dtd := tmp_path / "a.dtd").write_text("Reading this would be an error")
        written = XmlFile(f'<!DOCTYPE a SYSTEM "{dtd.as_uri()}"><a>&e;</a>'.encode(), "a.tmx").to_bytes()
        assert b"a.dtd" in written
        assert b"<a>&e;</a>" in written

    def test_a_dtd_is_never_fetched(self):
        asked = []

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                asked.append(self.path)
                self.send_error(404)

        with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            XmlFile(
                f'<!DOCTYPE a SYSTEM "http://127.0.0.1:{server.server_port}/a.dtd"><a/>'.encode(), "a.tmx"
            )
            server.shutdown()
        assert asked == []

    @pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
    def test_encoding_and_line_ends_are_kept(self, encoding):
        data = f'<?xml version="1.0" encoding="{encoding}"?>\r\n<a>é\r\n<![CDATA[<b>]]></a>'.encode(encoding)
        assert XmlFile(data, "a.xlf").to_bytes() == data


class TestAtomicWrite:
    def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(self, tmp_path):
        (path := tmp_path / "a.docx").write_bytes(b"old")
        with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
            file.write(b"new")
            raise KeyboardInterrupt
        assert {each: each.read_bytes() for each in tmp_path.iterdir()} == {path: b"old"}

    def test_the_file_appears_only_when_it_is_whole(self, tmp_path):
        with atomic_write(path := tmp_path / "new" / "a.docx") as file:
            file.write(b"new")
            assert not path.exists()
        assert path.read_bytes() == b"new"

    def test_the_result_is_kept_when_another_program_holds_the_output(self, tmp_path, monkeypatch):
        path, replace = tmp_path / "a.docx", Path.replace

        def held(self, target):
            if target == path:
                raise PermissionError
            return replace(self, target)

        path.write_bytes(b"old")
        monkeypatch.setattr(Path, "replace", held)
        with pytest.raises(OutputInUseError) as caught, atomic_write(path) as file:
            file.write(b"new")
        assert caught.value.saved.read_bytes() == b"new"

    def test_a_place_that_cannot_be_written_is_named(self, tmp_path):
        (tmp_path / "file").touch()
        with (
            pytest.raises(FormatError, match="cannot be written"),
            atomic_write(tmp_path / "file" / "a.docx"),
        ):
            pass


def test_ids_that_are_no_xml_names_are_accepted():
    assert len(XmlFile(b'<tt><p xml:id="1"/><p xml:id="1"/></tt>', "film.ttml").root) == 2
