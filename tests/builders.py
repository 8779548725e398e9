"""Small real files for tests."""

import random
from pathlib import Path

from threadline_formats.document import read_document
from threadline_formats.text.segment import plain

SAMPLES = Path(__file__).parents[1] / "samples"

_PARTS = (
    *("gasket", "impeller", "manifold", "solenoid", "thermostat", "spindle"),
    *("flange", "nozzle", "bracket", "grommet", "piston", "sprocket"),
)
_FRAMES = (
    "Check the {} before you remove the {}, as in step {}.",
    "If the {} is loose, the {} will not work at level {}.",
    "Keep the {} away from the {} for {} days.",
    "The {} holds the {} in place under load {}.",
)


def manual(count, seed=0):
    """Distinct sentences whose uncommon words recur all the way through."""
    rng = random.Random(seed)
    return [rng.choice(_FRAMES).format(*rng.sample(_PARTS, 2), number + 100) for number in range(count)]


def xliff(path, units, target="de"):
    """A unit is its source's XML, or the whole inside of a trans-unit if it starts with <source>."""
    insides = (unit if unit.startswith("<source>") else f"<source>{unit}</source>" for unit in units)
    body = "\n".join(f'<trans-unit id="{n}">{inside}</trans-unit>' for n, inside in enumerate(insides, 1))
    language = f' target-language="{target}"' if target else ""
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_text(
        '<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
        f'<file original="m" datatype="plaintext" source-language="en"{language}><body>\n'
        f"{body}\n</body></file></xliff>",
        encoding="utf-8",
    )
    return path


def translated(source, target, attributes='state="translated"'):
    return f"<source>{source}</source><target {attributes}>{target}</target>"


def tmx(path, pairs):
    units = "".join(
        f'<tu><tuv xml:lang="en"><seg>{source}</seg></tuv><tuv xml:lang="de"><seg>{target}</seg></tuv></tu>'
        for source, target in pairs
    )
    path.write_text(f'<tmx version="1.4"><header srclang="en"/><body>{units}</body></tmx>', encoding="utf-8")
    return path


def targets(path):
    return [plain(segment.target) for segment in read_document(path).segments]
