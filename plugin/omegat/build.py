"""Compiles the connector into the jar that ships in the package.

python plugin/omegat/build.py OMEGAT_JAR [OUTPUT]

Use OmegaT 3.6's jar and JDK 17; the same source then gives the same bytes.
"""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from threadline_plugin.omegat import JAR

MANIFEST = """Manifest-Version: 1.0
OmegaT-Plugins: threadline.Connector
Plugin-Name: Threadline
Plugin-Category: machinetranslator
Plugin-License: GPL-3.0-or-later
"""


def build(omegat_jar: Path, output: Path = JAR) -> None:
    sources = sorted(Path(__file__).parent.glob("threadline/*.java"))
    with tempfile.TemporaryDirectory() as classes, zipfile.ZipFile(output, "w") as jar:
        flags = ["--release", "8", "-encoding", "UTF-8", "-proc:none", "-g:none"]
        subprocess.run(["javac", *flags, "-cp", omegat_jar, "-d", classes, *sources], check=True)
        # A bare ZipInfo has a fixed date and no compression, so nothing but the source decides the bytes.
        jar.writestr(zipfile.ZipInfo("META-INF/MANIFEST.MF"), MANIFEST)
        for file in sorted(Path(classes).rglob("*.class")):
            jar.writestr(zipfile.ZipInfo(file.relative_to(classes).as_posix()), file.read_bytes())


if __name__ == "__main__":
    build(*map(Path, sys.argv[1:]))
