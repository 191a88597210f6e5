"""The home: one folder with the settings, the inbox and all state, and the stores opened from it."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import ByteSize, TypeAdapter

from fr_assets.discovery import home_folder
from fr_assets.resources import duck
from fr_assets.resources.database import Database
from fr_assets.resources.engine import DuckDbEngine, Engine
from fr_assets.resources.errors import UsageError
from fr_assets.resources.folders import locked_folder
from fr_assets.resources.health_record import HealthRecord
from fr_assets.resources.lake import Lake
from fr_assets.resources.ledger import Ledger
from fr_assets.resources.serving import ServingStore, open_serving_store
from fr_assets.resources.spark.url import SparkUrl
from fr_assets.settings import SETTINGS_FILE, Settings, load_settings, secret
from fr_assets.settings.sections import settings_template

LEDGER_FILE = "ledger.sqlite"

Client = TypeVar("Client")


class Home:
    """Each store opens on first use, and closes with the home."""

    def __init__(self, folder: Path | None = None, settings: Settings | None = None) -> None:
        self.folder = folder or home_folder()
        if "\\" in self.folder.as_posix():
            raise UsageError(f"Cannot use {self.folder} as the home, since DuckDB reads \\ as /: set FR_HOME.")
        self.settings = settings or load_settings(self.folder)
        self.inbox = (self.folder / self.settings.inbox.expanduser()).resolve()
        self._opened = ExitStack()
        self._clients: dict[object, Any] = {}
        try:
            self._create()
        except OSError as error:
            raise UsageError(f"Cannot use {self.folder} as the home ({error.strerror}): set FR_HOME.") from None

    def _create(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        if self.inbox.is_relative_to(self.folder):
            self.inbox.mkdir(parents=True, exist_ok=True)
        file = self.folder / SETTINGS_FILE
        if not file.exists():
            file.touch(mode=0o600)  # it may come to hold passwords
            file.write_text(settings_template(type(self.settings)), encoding="utf-8")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def client(self, kind: Callable[[Settings], Client]) -> Client:
        """The home's one client of another system, made from the settings."""
        if kind not in self._clients:
            self._clients[kind] = kind(self.settings)
            self._opened.callback(self._clients.pop, kind)
        client: Client = self._clients[kind]
        return client

    @cached_property
    def ledger(self) -> Ledger:
        return self._opened.enter_context(closing(Ledger(self.folder / LEDGER_FILE)))

    @cached_property
    def lake(self) -> Lake:
        return Lake(self.folder / "lake", self.ledger, lambda: self.duckdb.cursor())

    @cached_property
    def health(self) -> HealthRecord:
        return HealthRecord(self.ledger)

    @cached_property
    def scratch(self) -> Path:
        """A private folder for spills and bulk loads."""
        return self._opened.enter_context(locked_folder(self.folder / "tmp"))

    @cached_property
    def duckdb(self) -> duck.Connection:
        """Work on a `cursor()` of it: temporary tables and views go with the cursor."""
        return self._opened.enter_context(duck.connect(self.settings.memory_limit, self.scratch / "spill"))

    @cached_property
    def engine(self) -> Engine:
        settings = self.settings
        if settings.engine == "duckdb":
            return DuckDbEngine(self.duckdb)
        from fr_assets.resources.spark.engine import SparkEngine
        from fr_assets.resources.spark.session import Session

        url = SparkUrl.parse(secret(settings.spark_url) or "local[*]")
        memory_mib = TypeAdapter(ByteSize).validate_python(settings.memory_limit) // 2**20
        session = Session(url, settings.spark_wait_seconds, memory_mib, self.scratch, self.folder / "spark.log")
        return self._opened.enter_context(closing(SparkEngine(session)))

    @cached_property
    def pgehres(self) -> Database:
        return Database(secret(self.settings.mysql_url), self.folder / "pgehres.sqlite", self.scratch)

    @cached_property
    def serving(self) -> ServingStore:
        url, embedded = secret(self.settings.cassandra_url), self.folder / "serving.sqlite"
        return self._opened.enter_context(closing(open_serving_store(url, embedded, self.settings.cassandra)))
