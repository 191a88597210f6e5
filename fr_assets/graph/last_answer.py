"""What a slow store last said that it holds, or why it could not say. It is only a copy, and may be deleted."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date

from fr_assets.home import Home
from fr_assets.resources.errors import FrAssetsError, StoreError
from fr_assets.resources.sql import fingerprint


class LastAnswer:
    def __init__(self, home: Home, destination: str) -> None:
        self._file = home.folder / "published" / "answers" / f"{fingerprint(destination)}.json"

    def recall(self) -> dict[date, str]:
        """Empty if there is none, which shows the store as behind."""
        with suppress(OSError, ValueError):
            answer = json.loads(self._file.read_text())
            if isinstance(answer, str):
                raise StoreError(answer)
            return {date.fromisoformat(day): value for day, value in answer.items()}
        return {}

    def renew(self, ask: Callable[[], Mapping[date, str]]) -> Mapping[date, str]:
        try:
            answer = ask()
        except FrAssetsError as error:
            self._keep(str(error))
            raise
        self._keep({day.isoformat(): value for day, value in answer.items()})
        return answer

    def _keep(self, answer: object) -> None:
        text, new = json.dumps(answer, sort_keys=True), self._file.with_suffix(f".{os.getpid()}")
        with suppress(OSError):  # whoever asks may have no right to write
            if not self._file.exists() or self._file.read_text() != text:
                self._file.parent.mkdir(parents=True, exist_ok=True)
                new.write_text(text)
                new.replace(self._file)
