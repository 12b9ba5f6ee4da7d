"""The one way in which bnvar writes a file.

A result may not know where its table is, and a table can have many names. So a file is judged by what it
holds: it is replaced only by a file of its own kind.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import psutil

_HEAD = 4096


class FileKind(NamedTuple):
    """What a message calls such a file, and whether a file's first bytes are those of one."""

    noun: str
    recognises: Callable[[bytes], object]


@contextlib.contextmanager
def writing(path: str | os.PathLike[str], kind: FileKind) -> Iterator[BinaryIO]:
    """A draft to write to. Whatever happens, `path` holds either what it held before or all of the draft."""
    target = writable(path, kind)
    draft = target.with_name(_drafts(target).replace("*", f"{os.getpid()}_{secrets.token_hex(4)}"))
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        with contextlib.suppress(OSError):  # it was renamed, or its folder is gone
            draft.unlink()


def writable(path: str | os.PathLike[str], kind: FileKind) -> Path:
    """Where `writing` would write, or its refusal. For use before work that takes long."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(
            f"There is no folder {target.parent} to write {target.name} in. Create it first."
        )
    if target.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name a file in it.")
    if target.exists():
        if not (target.is_file() and _empty_or(kind, target)):
            raise FileExistsError(
                f"{path} exists and is not {kind.noun}, so it is left as it is. "
                "Give another name, or delete it first."
            )
        if not os.access(target, os.W_OK):  # a rename would not ask
            raise PermissionError(f"{path} is read-only. Give another name.")
    return target


def remove_drafts(target: Path) -> None:
    """Those of this file, which a process that was killed while writing has left. Not a living one's."""
    for draft in target.parent.glob(_drafts(target)):
        if re.split("[-_]", draft.name)[1] not in map(str, psutil.pids()):
            draft.unlink(missing_ok=True)


def _empty_or(kind: FileKind, target: Path) -> bool:
    with target.open("rb") as file:
        head = file.read(_HEAD)
    return not head or bool(kind.recognises(head))


def _drafts(target: Path) -> str:
    return f".{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:8]}-*.bnvar-draft"
