"""The container: a zip of a manifest, a preview and arrays. Nothing in it is trusted, and nothing is run."""

from __future__ import annotations

import contextlib
import hashlib
import io
import json
import os
import secrets
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bnvar._errors import FileError, warn
from bnvar._files.migrations import FORMAT, migrated
from bnvar._version import __version__

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError)
_NONSENSE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError)


class Document(NamedTuple):
    """A result as a file holds it."""

    manifest: dict[str, Any]
    arrays: dict[str, np.ndarray]
    preview: Callable[[], dict[str, Any]]


class Opened(NamedTuple):
    manifest: dict[str, Any]
    archive: zipfile.ZipFile

    def array(self, name: str, dtype: type = np.int64) -> np.ndarray:
        found = np.load(io.BytesIO(self.archive.read(f"{name}.npy")), allow_pickle=False)
        require(found.ndim == 1, f"{name} is not a list")
        return found.astype(dtype, casting="safe")


def write(path: str | os.PathLike[str], document: Document) -> None:
    """Whatever happens, `path` holds either what it held before or the whole new file."""
    target = writable(path)
    manifest = {"format": FORMAT, "library": f"bnvar {__version__}", **document.manifest}
    shown = _preview(document)
    draft = target.with_name(_drafts(target).replace("*", secrets.token_hex(8)))
    try:
        with draft.open("xb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr("manifest.json", json.dumps(manifest, allow_nan=False))
                if shown is not None:
                    archive.writestr("preview.json", shown)
                for name, array in document.arrays.items():
                    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                        np.save(member, array, allow_pickle=False)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        with contextlib.suppress(OSError):  # it was renamed, or its folder is gone
            draft.unlink()


def _preview(document: Document) -> str | None:
    """The result is worth more than its picture, so nothing that goes wrong here stops the saving."""
    try:
        return json.dumps(document.preview(), allow_nan=False)
    except Exception as error:
        warn(f"The file will have no preview for the viewer ({error}), but load reads it whole.", UserWarning)
        return None


def _drafts(target: Path) -> str:
    return f".{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:8]}-*.bnvar-draft"


def remove_drafts(target: Path) -> None:
    """Those of this file, which a run that was killed while writing has left."""
    for draft in target.parent.glob(_drafts(target)):
        draft.unlink(missing_ok=True)


def writable(path: str | os.PathLike[str]) -> Path:
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(
            f"There is no folder {target.parent} to write {target.name} in. Create it first."
        )
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name a file, such as run.bnvar.")
    return target


@contextlib.contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[Opened]:
    """Whatever goes wrong while a result is made from the file is reported as damage to it."""
    with Path(path).expanduser().open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                manifest = json.loads(archive.read("manifest.json"))
                if manifest["format"] > FORMAT:
                    raise FileError(
                        f"{path} was saved by a newer release ({manifest.get('library')}) in format version "
                        f"{manifest['format']}, and this one reads up to {FORMAT}. Upgrade bnvar to open it."
                    )
                require(manifest["format"] >= 1 and archive.testzip() is None, "a part fails its checksum")
                yield Opened(migrated(manifest), archive)
        except FileError:
            raise
        except _DAMAGE + _NONSENSE as error:
            raise FileError(
                f"{path} is damaged, or is not a .bnvar file ({error}). Use another copy, or save it again."
            ) from error


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
