"""Choosing among the copies of a rotated log. The longest counts, if the others and the loaded one are its start."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from fr_assets.ingest.inbox_files import InboxFile, signature_to_record
from fr_assets.ingest.log_head import RotatedMeanwhile, are_of_one_log, open_log
from fr_assets.ingest.raw_file import Refused
from fr_assets.resources.ledger_schema import FileRecord, FileState, Outcome, SeenPath

EARLIER_COPY = "a longer copy of it counts"


@dataclass(frozen=True)
class Version:
    size: int
    content: str
    # The hash of so many of its first bytes, for the sizes that were asked for.
    starts: dict[int, str]

    def starts_with(self, size: int, content: str) -> bool:
        return self.starts.get(size) == content


def compare_versions(file: InboxFile) -> list[SeenPath]:
    """An outcome for each copy, the one to read first. A copy that is rotated meanwhile gets none."""
    record = file.record
    if record and record.state == FileState.RETRACTED:
        if not file.named:
            return [_accepted(file, path, record.content) for path in file.copies]
        record = None
    if not record and len(file.copies) == 1:
        return [_accepted(file, path, None) for path in file.copies]
    seen, versions, shorter = [], {}, {}
    for path in sorted(file.copies):
        try:
            version = _version_of(file, path, record)
            if not record or _may_replace(file, path, version, record):
                versions[path] = version
            else:
                shorter[path] = version
        except RotatedMeanwhile:
            continue
        except Refused as refusal:
            seen.append(_refused(file, path, str(refusal)))
    # Only a copy that still holds the loaded lines can show whether a shorter one is their start.
    if record and any(each.starts_with(record.size or 0, record.content) for each in versions.values()):
        versions |= shorter
    else:
        seen += [_accepted(file, path, version.content, EARLIER_COPY) for path, version in shorter.items()]
    return [*_longest_first(file, versions), *seen] if versions else seen


def _version_of(file: InboxFile, path: str, record: FileRecord | None) -> Version:
    if record and record.size is not None and file.logs[path].content == record.content:
        return Version(record.size, record.content, {record.size: record.content})
    return _read(file, path, [record.size or 0] if record else [])


def _read(file: InboxFile, path: str, sizes: Iterable[int]) -> Version:
    with open_log(Path(path), file.logs[path].head) as raw:
        starts = {size: raw.content_up_to(size) for size in sorted(sizes)}
        content = raw.content()
        return Version(raw.size, content, starts)


def _may_replace(file: InboxFile, path: str, version: Version, record: FileRecord) -> bool:
    """False for an earlier copy. Raises `Refused` if taking it might lose lines that are loaded."""
    loaded_size, is_own_path = record.size or 0, path == record.path
    is_shorter = version.size < loaded_size and are_of_one_log(file.logs[path].head, record.head or b"")
    if version.starts_with(loaded_size, record.content) or (is_own_path and not is_shorter):
        return True
    if is_shorter and not is_own_path:
        return False
    difference = "is shorter" if is_shorter else "has other lines later"
    raise Refused(
        f"it starts like the loaded log {record.filename} but {difference}; to use it in that one's place, "
        f"retract {record.filename} and give this path to `fr-assets run`"
    )


def _longest_first(file: InboxFile, versions: dict[str, Version]) -> list[SeenPath]:
    # Of equal copies, the plain one has the shorter name, and is the quicker to read.
    path = min(versions, key=lambda each: (-versions[each].size, len(each), each))
    longest = versions.pop(path)
    if shorter := [each.size for each in versions.values() if each.content != longest.content]:
        try:
            longest = _read(file, path, shorter)
        except Refused:
            return []
    seen = [_accepted(file, path, longest.content)]
    for other, version in versions.items():
        if version.content == longest.content:
            seen.append(_accepted(file, other, version.content))
        elif longest.starts_with(version.size, version.content):
            seen.append(_accepted(file, other, version.content, EARLIER_COPY))
        else:
            seen.append(_refused(file, other, f"it starts like {path} but has other lines later; remove the wrong one"))
    return seen


def _accepted(file: InboxFile, path: str, content: str | None, cause: str | None = None) -> SeenPath:
    return SeenPath(path, file.signature_of(path), Outcome.ACCEPTED, content, cause, file.filename)


def _refused(file: InboxFile, path: str, cause: str) -> SeenPath:
    signature = signature_to_record(file.signature_of(path), cause)
    return SeenPath(path, signature, Outcome.REFUSED, cause=cause, log=file.filename)
