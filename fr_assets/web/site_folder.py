"""The folder of a static site, which may also hold files of its owner's.

A list in the folder has the hash and name of each file that we wrote. Only a file that matches both is ever deleted.
"""

import re
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path

LIST, PARTIAL = ".fr-assets-files", ".fr-assets-partial"
ENTRY = re.compile(r"(?m)^([0-9a-f]{64})  ((?:csv/|static/)?\w[^/\n]*)$")

# A file's hash, and its path in the folder.
Entry = tuple[str, str]


def entry(name: str, content: bytes) -> Entry:
    return sha256(content).hexdigest(), name


def listed_files(folder: Path) -> set[Entry] | None:
    """None if the folder has no list."""
    file = folder / LIST
    return set(ENTRY.findall(file.read_text("utf-8", errors="replace"))) if file.exists() else None


def replace_files(folder: Path, old: set[Entry], files: Mapping[str, bytes]) -> list[str]:
    """Writes the files, and deletes the other old ones. Returns those that stay since somebody has changed them."""
    new = {entry(name, content) for name, content in files.items()}
    # Listed first, so that the next write knows them if this one is cut short.
    _write_list(folder, old | new)
    for name, content in files.items():
        _write(folder / name, content)
    changed = []
    for name in sorted({name for _, name in old} - files.keys()):
        if (file := folder / name).is_file():
            if entry(name, file.read_bytes()) in old:
                file.unlink()
            else:
                changed.append(name)
    _write_list(folder, new)
    return changed


def _write_list(folder: Path, entries: Iterable[Entry]) -> None:
    _write(folder / LIST, "".join(f"{digest}  {name}\n" for digest, name in sorted(entries)).encode())


def _write(file: Path, content: bytes) -> None:
    """A visitor never gets part of a file. What a killed write leaves behind, the next one overwrites."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(PARTIAL)
    partial.write_bytes(content)
    partial.replace(file)
