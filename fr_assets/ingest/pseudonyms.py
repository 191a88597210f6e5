"""Which ids are to be replaced, and by what.

A pseudonym is a keyed hash of its id, so that whatever counted distinct ids still counts the same. The home's
`forgotten/` has the key and the pseudonyms of the forgotten ids. It is apart from the ledger, so that it outlasts a
fresh start and can be put into a restored home. The ledger has how far retention has got.
"""

import hashlib
import re
import secrets
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from datetime import date
from functools import cached_property, lru_cache
from pathlib import Path

from filelock import FileLock

from fr_assets.home import Home
from fr_assets.ingest.mentions import Mentions
from fr_assets.ingest.source import Identifier
from fr_assets.resources.database import fold
from fr_assets.resources.errors import StoreError
from fr_assets.resources.folders import sync
from fr_assets.resources.health_record import Topic
from fr_assets.resources.sql import fingerprint

FOLDER = "forgotten"
# Without digits, so that no pseudonym has a number in it by chance.
PSEUDONYM = re.compile("anon-[a-p]{24}")
_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")
_ENTRY = re.compile(rf"({PSEUDONYM.pattern}) (\d+)")
# The list's first line names its key, so that a key is made anew only for a list that is empty.
_KEY_LINE = re.compile("key [0-9a-f]{16}")


@dataclass(frozen=True)
class Demand:
    """All that decides which ids are replaced. A table or a store notes the one that it has met."""

    forgotten: str
    expired_through: date
    # Changes whenever more ids are recorded as expired.
    expiries: str

    def __str__(self) -> str:
        return " ".join(map(str, asdict(self).values()))

    def met_through(self, noted: str | None) -> date | None:
        """The last day that needs no look after the noted demand was met. None if all days do."""
        forgotten, _, rest = (noted or "").partition(" ")
        day = date.fromisoformat(rest.partition(" ")[0]) if forgotten == self.forgotten else date.min
        return None if day == date.min else day


class Pseudonyms:
    """Of one kind of id, with the forgotten ones as they were listed when it was made."""

    def __init__(self, home: Home, identifier: Identifier) -> None:
        self.home, self.identifier, self.column = home, identifier, identifier.column
        self._list = home.folder / FOLDER / f"{self.column}.txt"
        self._key_file = self._list.with_name("key")
        self._read_list()

    def _read_list(self) -> None:
        self.is_in_use = self._list.exists()
        if not self.is_in_use and any(name.startswith(f"{self.column} ") for name in self._notes()):
            raise self._lost(self._list)
        text = self._list.read_text(encoding="utf-8", errors="replace") if self.is_in_use else ""
        self._key_line, *lines = [line.strip() for line in text.splitlines() if line.strip()] or [""]
        entries = list(map(_ENTRY.fullmatch, lines))
        self._forgotten = {each[1]: int(each[2]) for each in entries if each}
        if not all(entries) or (self._key_line and not _KEY_LINE.fullmatch(self._key_line)):
            raise self._lost(self._list)
        if self._key_line and not self._key_file.exists():
            raise self._lost(self._key_file)
        self.lengths = sorted(set(self._forgotten.values()))
        # The same words recur in every line of a log.
        self.mentions = Mentions(self.column, self.lengths, lru_cache(100_000)(self.is_forgotten))

    def _lost(self, file: Path) -> StoreError:
        return StoreError(
            f"{file} is missing or damaged, so loading could bring forgotten or expired ids back: restore it from a "
            f"backup. Without one, make {self._list} an empty file, and forget the ids again."
        )

    def _notes(self) -> dict[str, str]:
        return self.home.health.notes(Topic.PSEUDONYMS)

    def forget(self, ids: Iterable[str]) -> None:
        """Records the wish, which makes the work owed. It needs no turn as the lake's writer."""
        self._list.parent.mkdir(exist_ok=True)
        with FileLock(self._list.with_name(".lock")):
            self._read_list()
            if not self._key_line:
                if not re.fullmatch(b"[0-9a-f]{64}", self._stored_key()):
                    self._write(self._key_file, secrets.token_hex(32), 0o600)
                self._key_line = _line_of(self._stored_key())
            entries = self._forgotten | {self.of(each): len(each) for each in ids}
            lines = [self._key_line, *(f"{name} {length}" for name, length in sorted(entries.items()))]
            self._write(self._list, "\n".join(lines) + "\n", 0o644)
            self._read_list()

    def _write(self, file: Path, text: str, mode: int) -> None:
        new = file.with_name(f".{file.name}")
        new.touch(mode)
        new.write_text(text, encoding="utf-8")
        sync(new, [new])
        new.replace(file)
        sync(self.home.folder, [file.parent])

    def _stored_key(self) -> bytes:
        return self._key_file.read_bytes().strip() if self._key_file.exists() else b""

    @cached_property
    def _key(self) -> bytes:
        if not self._key_line:
            self.forget(())
        if _line_of(key := self._stored_key()) != self._key_line:
            raise self._lost(self._key_file)
        return key

    def of(self, value: str) -> str:
        digest = hashlib.blake2b(value.encode(), key=self._key, digest_size=12).hexdigest()
        return f"anon-{digest.translate(_AS_LETTERS)}"

    def is_forgotten(self, value: str) -> bool:
        return self.of(value) in self._forgotten

    def demand(self) -> Demand:
        notes = self._notes()
        through = date.fromisoformat(notes.get(f"{self.column} expired through", str(date.min)))
        return Demand(fingerprint(sorted(self._forgotten)), through, notes.get(f"{self.column} expiries", "-"))

    def is_due_to_expire(self) -> bool:
        return self.identifier.last_expired_day() > self.demand().expired_through

    def expire(self) -> None:
        """Moves the end of retention up to today's, for good. That makes the work owed."""
        if self.is_due_to_expire():
            self.forget(())
            day = self.identifier.last_expired_day()
            self.home.health.note(Topic.PSEUDONYMS, {f"{self.column} expired through": str(day)})

    def expired_among(self, scope: str, ids: Collection[str], have_expired: bool) -> list[str]:
        """An id that has expired in one row of a scope goes from all its rows, or it would count twice there."""
        ledger, scope = self.home.ledger, self.of(f"{self.column} in {fold(scope)}")
        if not have_expired and not ledger.has_expired_ids(scope):
            return []
        by_pseudonym = {self.of(each): each for each in ids}
        known = ledger.expired_among(scope, by_pseudonym)
        if not have_expired:
            return [by_pseudonym[each] for each in known]
        if new := by_pseudonym.keys() - known:
            # The note comes first, so that a crash cannot leave the other rows without owed work.
            self.home.health.note(Topic.PSEUDONYMS, {f"{self.column} expiries": secrets.token_hex(8)})
            ledger.add_expired_ids(scope, new)
        return list(ids)


def _line_of(key: bytes) -> str:
    return f"key {hashlib.blake2b(key, digest_size=8).hexdigest()}"


def columns_with_pseudonyms(home: Home) -> set[str]:
    return {each.stem for each in (home.folder / FOLDER).glob("[!.]*.txt")}
