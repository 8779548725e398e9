"""What every adapter must do. An adapter's tests inherit `AdapterContract` and supply `build`."""

import random

import pytest

from threadline_formats.document import ReadOptions, read_document
from threadline_formats.errors import FormatError
from threadline_formats.text.segment import Role, Status, Translation, codes, content, is_legal, plain, prose

OPTIONS = ReadOptions("en", "fr")
AWKWARD = 'a < b & "c" --> ]]> </source> <i>d</i> &amp; é中😀'


def shouted(text):
    return tuple(part.upper() if isinstance(part, str) else part for part in text)


def shuffled(text, rng):
    """A random legal reordering: siblings change places at every level, fixed ones keep their order."""

    def level(parts):
        items = []
        for part in parts:
            if isinstance(part, str):
                items += [[f" {word} "] for word in part.split()]
            elif part.role is Role.CLOSE:
                return mixed(items), part
            elif part.role is Role.OPEN:
                inside, end = level(parts)
                items.append([part, *inside, end])
            else:
                items.append([part])
        return mixed(items), None

    def mixed(items):
        def is_fixed(item):
            return any(code.fixed for code in codes(item))

        fixed = iter([item for item in items if is_fixed(item)])
        order = [next(fixed) if is_fixed(item) else item for item in rng.sample(items, len(items))]
        return [part for item in order for part in item]

    return content(level(iter(text))[0])


def letters(text):
    return "".join(prose(text).split())


class AdapterContract:
    is_bilingual = True
    """Whether a translation is read back as the target, or else as the source."""

    def build(self, folder):
        """Writes an English file with several open segments, some with codes, and gives its path."""
        raise NotImplementedError

    def written(self, tmp_path, make):
        """Pairs of what was written and what is read back, and the output's path."""
        path = self.build(tmp_path)
        document = read_document(path, OPTIONS)
        due = {n: make(s) for n, s in enumerate(document.segments) if s.status is Status.OPEN}
        assert len(due) > 1
        output = tmp_path / f"out{path.suffix}"
        document.write(output, due, "fr")
        again = read_document(output, OPTIONS).segments
        assert len(again) == len(document.segments)
        return [
            (t.target, again[n].target if self.is_bilingual else again[n].source) for n, t in due.items()
        ], output

    def test_writing_nothing_changes_no_segment(self, tmp_path):
        path = self.build(tmp_path)
        document, output = read_document(path, OPTIONS), tmp_path / f"out{path.suffix}"
        before = list(document.segments)
        document.write(output, {}, None)
        assert list(read_document(output, OPTIONS).segments) == before

    def test_a_translation_is_read_back_with_its_codes(self, tmp_path):
        pairs, _ = self.written(tmp_path, lambda segment: Translation(shouted(segment.source)))
        assert any(codes(sent) for sent, _ in pairs)
        for sent, back in pairs:
            assert letters(back) == letters(sent)
            assert [(c.role, c.kind) for c in codes(back)] == [(c.role, c.kind) for c in codes(sent)]

    def test_a_machine_translation_never_reads_back_as_a_persons(self, tmp_path):
        _, output = self.written(tmp_path, lambda segment: Translation(shouted(segment.source)))
        before = read_document(self.build(tmp_path), OPTIONS).segments
        for was, now in zip(before, read_document(output, OPTIONS).segments, strict=True):
            expected = Status.DRAFT if self.is_bilingual and was.status is Status.OPEN else was.status
            assert now.status is expected

    @pytest.mark.parametrize("seed", range(15))
    def test_any_legal_reordering_of_codes_keeps_all_the_text(self, tmp_path, seed):
        rng = random.Random(seed)

        def reorder(segment):
            target = shuffled(shouted(segment.source), rng)
            assert is_legal(segment.source, target)
            return Translation(target)

        for sent, back in self.written(tmp_path, reorder)[0]:
            assert letters(back) == letters(sent)

    def test_markup_in_a_translation_or_a_note_stays_text(self, tmp_path):
        def awkward(segment):
            return Translation(content((*segment.source, " ", AWKWARD)), note=AWKWARD, flags=(AWKWARD,))

        for _, back in self.written(tmp_path, awkward)[0]:
            assert self.as_shown(AWKWARD).replace(" ", "") in "".join(plain(back).split())

    def as_shown(self, text):
        """For a format without escapes: the look-alikes that it writes in place of markup."""
        return text

    def test_our_notes_can_be_removed_and_are_never_read_as_instructions(self, tmp_path):
        _, output = self.written(
            tmp_path, lambda s: Translation(shouted(s.source), note="path 1", flags=("odd",))
        )
        document, clean = read_document(output, OPTIONS), tmp_path / f"clean{output.suffix}"
        before = list(document.segments)
        assert not any("path 1" in note or "odd" in note for s in before for note in s.notes)
        assert document.remove_notes() > 0
        document.write(clean, {}, None)
        cleaned = read_document(clean, OPTIONS)
        assert list(cleaned.segments) == before
        assert cleaned.remove_notes() == 0

    @pytest.mark.parametrize("data", [b"", b"%PDF-1.7\n\xff\xfe\x00", b"Just some words.\n"])
    def test_another_kind_of_file_is_refused_by_name(self, tmp_path, data):
        path = tmp_path / f"wrong{self.build(tmp_path).suffix}"
        path.write_bytes(data)
        with pytest.raises(FormatError, match="wrong"):
            read_document(path, OPTIONS)
