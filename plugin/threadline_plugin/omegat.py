"""Installs the connector in OmegaT."""

from __future__ import annotations

import sys
from pathlib import Path

import platformdirs

from threadline_formats.files import atomic_write
from threadline_plugin.credentials import server_folder

JAR = Path(__file__).with_name("threadline-omegat.jar")


def configuration_folder() -> Path:
    return {
        "win32": platformdirs.user_config_path("OmegaT", False, roaming=True),
        "darwin": Path.home() / "Library/Preferences/OmegaT",
    }.get(sys.platform, Path.home() / ".omegat")


def install(configuration: Path | None = None) -> Path:
    """Copies the jar into OmegaT, with the path of the server's token but never the token itself."""
    plugins = (configuration or configuration_folder()) / "plugins"
    for name, data in {JAR.name: JAR.read_bytes(), "threadline.path": str(server_folder()).encode()}.items():
        with atomic_write(plugins / name) as file:
            file.write(data)
    return plugins / JAR.name
