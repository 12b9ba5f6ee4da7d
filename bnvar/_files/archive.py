"""The container: a zip of a manifest, a preview and arrays. Nothing in it is trusted, and nothing is run."""

from __future__ import annotations

import contextlib
import io
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bnvar._errors import FileError, warn
from bnvar._files.migrations import FORMAT, migrate
from bnvar._version import __version__
from bnvar._writing import FileKind, writing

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
    converted: dict[str, np.ndarray]  # from an earlier format's arrays

    def array(self, name: str, dtype: type = np.int64) -> np.ndarray:
        if (found := self.converted.get(name)) is None:
            found = np.load(io.BytesIO(self.archive.read(f"{name}.npy")), allow_pickle=False)
        require(found.ndim == 1, f"{name} is not a list")
        return found.astype(dtype, casting="safe")


def _is_result(head: bytes) -> bool:
    """By its first member, so that a file that was cut short can be saved again."""
    header, _, member = head.partition(b"manifest.json")
    with contextlib.suppress(zlib.error):
        manifest = zlib.decompressobj(-zlib.MAX_WBITS).decompress(member, 100)
        return header.startswith(b"PK") and b'"library": "bnvar ' in manifest
    return False


RESULT = FileKind("a saved result", _is_result)


def write(path: str | os.PathLike[str], document: Document) -> None:
    manifest = {"format": FORMAT, "library": f"bnvar {__version__}", **document.manifest}
    shown = _preview(document)
    with (
        writing(path, RESULT) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr("manifest.json", json.dumps(manifest, allow_nan=False))
        if shown is not None:
            archive.writestr("preview.json", shown)
        for name, array in document.arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def _preview(document: Document) -> str | None:
    """The result is worth more than its picture, so nothing that goes wrong here stops the saving."""
    try:
        return json.dumps(document.preview(), allow_nan=False)
    except Exception as error:
        warn(f"The file will have no preview for the viewer ({error}), but load reads it whole.", UserWarning)
        return None


@contextlib.contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[Opened]:
    """Whatever goes wrong while a result is made from the file is reported as damage to it."""
    name = Path(path).name  # the app shows these messages to visitors
    with Path(path).expanduser().open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                manifest = json.loads(archive.read("manifest.json"))
                if manifest["format"] > FORMAT:
                    raise FileError(
                        f"{name} was saved by a newer release ({manifest.get('library')}) in format version "
                        f"{manifest['format']}, and this one reads up to {FORMAT}. Upgrade bnvar to open it."
                    )
                require(manifest["format"] >= 1 and archive.testzip() is None, "a part fails its checksum")
                found = Opened(manifest, archive, {})
                found.converted.update(migrate(manifest, found.array))
                yield found
        except FileError:
            raise
        except _DAMAGE + _NONSENSE as error:
            raise FileError(
                f"{name} is damaged, or is not a .bnvar file ({error}). Use another copy, or save it again."
            ) from error


def require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
