"""Small subtitle files for tests, and a way to translate them."""

from threadline_formats.document import ReadOptions, read_document
from threadline_formats.text.segment import Role, Translation

SRT = """1
00:00:01,000 --> 00:00:03,500  X1:10 X2:700 Y1:400 Y2:460
{\\an8}<i>The ferry leaves at dawn,
whatever the weather.</i>

2
00:00:04,000 --> 00:00:06,000
- Is it <b>far</b>?
- Two <font color="red">long</font> hours.

3
00:00:20,000 --> 00:00:22,000
Bring a coat.
"""
VTT = """WEBVTT - Ferry

STYLE
::cue(.loud) { color: red }

NOTE Keep it informal

opening
00:01.000 --> 00:03.500 line:10%
<v Mara>The ferry leaves at dawn,
whatever the weather.

00:04.000 --> 00:06.000
- Is it <b>far</b>?
- Two <c.loud>long</c> hours.

00:20.000 --> 00:22.000
Bring a coat.
"""
SBV = """0:00:01.000,0:00:03.500
The ferry leaves at dawn,
whatever the weather.

0:00:04.000,0:00:06.000
- Is it far?
- Two long hours.

0:00:20.000,0:00:22.000
Bring a coat.
"""
ASS_HEAD = """[Script Info]
ScriptType: v4.00+

[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, OutlineColour, BackColour, Bold, Italic, \
Underline, StrikeOut, ScaleX, ScaleY, Spacing, Angle, BorderStyle, Outline, Shadow, Alignment, MarginL, \
MarginR, MarginV, Encoding
Style: Default,Georgia,20,&H00FFFFFF,&H000000FF,&H00000000,&H00000000,0,0,0,0,100,100,0,0,1,2,2,2,10,10,10,1

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
"""
ASS = (
    ASS_HEAD
    + r"""Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,Keep it informal
Dialogue: 0,0:00:01.00,0:00:03.50,Default,Mara,0,0,0,,{\an8}The ferry leaves at dawn,\Nwhatever the weather.
Dialogue: 0,0:00:04.00,0:00:06.00,Default,,0,0,0,,- Is it {\b1}far{\b0}?\N- Two {\fs30}long{\r} hours.
Dialogue: 0,0:00:20.00,0:00:22.00,Default,,0,0,0,,Bring a coat.
"""
)


def ttml(body, parameters=""):
    return (
        '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:tts="http://www.w3.org/ns/ttml#styling"'
        f' xmlns:ttp="http://www.w3.org/ns/ttml#parameter" xml:lang="en"{parameters}><body>{body}</body></tt>'
    )


TTML = ttml(
    """<div>
  <!-- Keep it informal -->
  <p begin="1s" end="3.5s"><span tts:fontStyle="italic">The ferry leaves at dawn,<br/>
     whatever the weather.</span></p>
  <p begin="4s" dur="2s">- Is it <span tts:fontWeight="bold">far</span>?<br/>
     - Two <span tts:color="red">long</span> hours.</p>
  <p begin="00:00:20.000" end="00:00:22.000">Bring a coat.</p>
</div>"""
)
SAMPLES = {".srt": SRT, ".vtt": VTT, ".sbv": SBV, ".ass": ASS, ".ttml": TTML}
TIMES = [(1.0, 3.5), (4.0, 6.0), (20.0, 22.0)]


def srt(*texts):
    return "".join(
        f"{n}\n00:00:{n:02},000 --> 00:00:{n:02},900\n{text}\n\n" for n, text in enumerate(texts, 1)
    )


def ass(*texts):
    return ASS_HEAD + "".join(f"Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{text}\n" for text in texts)


def saved(folder, text, suffix=".srt"):
    path = folder / f"film{suffix}"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def opened(folder, text, suffix=".srt", **options):
    return read_document(saved(folder, text, suffix), ReadOptions(**options))


def sources(document):
    """Pairs are shown as [ and ], a break as |, other codes as *."""
    signs = {Role.OPEN: "[", Role.CLOSE: "]", Role.SINGLE: "*"}
    return [
        "".join(p if isinstance(p, str) else "|" if p.kind == "break" else signs[p.role] for p in s.source)
        for s in document.segments
    ]


def translated(folder, text, translate, suffix=".srt", language="fr", **details):
    """The output's text. `translate` is every cue's new text, or a function from source to target."""
    document, output = opened(folder, text, suffix), folder / f"out{suffix}"
    targets = [translate(s.source) if callable(translate) else (translate,) for s in document.segments]
    document.write(output, {n: Translation(t, **details) for n, t in enumerate(targets)}, language)
    return output.read_bytes().decode()
