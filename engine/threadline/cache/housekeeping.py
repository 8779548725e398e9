"""What the cache holds, and clearing it."""

from __future__ import annotations

import shutil
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from threadline.cache.folders import cache_folder
from threadline.cache.store import Holding, Store, key_of
from threadline_formats.errors import ThreadlineError

# Folders that hold clients' text: memory indexes, and the memories out of packages.
_PRIVATE = ("memories", "packages")
_MODELS = "models"


@dataclass(frozen=True)
class Contents:
    folder: Path
    journal: list[Holding]
    sizes: dict[str, int]
    """The bytes in each folder."""


def contents() -> Contents:
    folder = cache_folder()
    with closing(Store(folder)) as store:
        holdings = store.holdings()
    files = {name: [f for f in (folder / name).rglob("*") if f.is_file()] for name in (*_PRIVATE, _MODELS)}
    return Contents(
        folder, holdings, {name: sum(f.stat().st_size for f in held) for name, held in files.items() if held}
    )


def package_folder(document: str) -> Path:
    return cache_folder() / "packages" / key_of(document)


def clear(document: Path | None = None, models: bool = False, spare_shared: bool = False) -> int:
    """Removes what is held of one document or memory, or all clients' text. Gives the number of entries.

    `spare_shared` keeps the translations that another document uses too.
    """
    folder, name = cache_folder(), str(document.resolve()) if document else None
    with closing(Store(folder)) as store:
        removed = store.clear(name, spare_shared)
    if name:
        from threadline.memory.index_cache import indexes_of

        held = [*indexes_of([Path(name), package_folder(name).resolve()], folder), package_folder(name)]
    else:
        held = [folder / each for each in _PRIVATE]
    try:
        for each in filter(Path.exists, held + [folder / _MODELS] * models):
            shutil.rmtree(each)
    except OSError as error:
        raise ThreadlineError(
            f"{error.filename} cannot be removed. Stop other Threadline jobs first"
        ) from error
    return removed
