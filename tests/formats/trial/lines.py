"""A trial format in one language, without notes: each line is a segment. A glossary has the same suffix."""

from threadline_formats.document import Document
from threadline_formats.files import decode, read_bytes
from threadline_formats.staging import atomic_write
from threadline_formats.text.placeholders import protect
from threadline_formats.text.segment import Segment, plain


def is_document(path):
    return b"\t" not in read_bytes(path)


class Lines(Document):
    def __init__(self, path, options):
        self._lines = decode(read_bytes(path), path.name, "utf-8")[0].splitlines()
        self.segments = [Segment(protect((line,)), label=str(n)) for n, line in enumerate(self._lines, 1)]

    def write(self, output, translations, language):
        for position, translation in translations.items():
            self._lines[position] = plain(translation.target)
        with atomic_write(output) as file:
            file.write("".join(f"{line}\n" for line in self._lines).encode())
