"""The lifecycle of a Spark session: starting it quietly, waiting for it with timeouts, and stopping it."""

import logging
import os
import shutil
import socket
import subprocess
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeVar

from fr_assets.resources.errors import StoreError, UsageError
from fr_assets.resources.spark.url import SparkUrl

Result = TypeVar("Result")

CONNECT_SECONDS = 5
STOP_SECONDS = 20
# The client's own default is to retry a lost Spark Connect server for more than ten minutes. This is about 15 s.
CONNECT_RETRIES = {"max_retries": 6, "initial_backoff": 250, "backoff_multiplier": 2.0}
# Settings that matching DuckDB's results depends on. They override the cluster's defaults.
SQL_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.ansi.enabled": "true",
    "spark.sql.ansi.doubleQuotedIdentifiers": "false",
    "spark.sql.decimalOperations.allowPrecisionLoss": "false",
    "spark.sql.variable.substitute": "false",
    "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
}


class Session:
    """`spark` is pyspark's session, classic or Connect, from `start` until `close`."""

    spark: Any

    def __init__(self, url: SparkUrl, patience: float, memory_mib: int, scratch: Path, log: Path) -> None:
        self.url, self.log = url, log
        self._patience, self._memory_mib, self._scratch = patience, memory_mib, scratch
        self._opened = ExitStack()
        # Spark Connect does not report its workers, so with it the wait for workers has a timeout only at start-up.
        self._has_workers: Callable[[], bool] = lambda: True

    def start(self) -> None:
        try:
            import pyspark.logger
        except ImportError:
            raise UsageError('The engine is spark, but pyspark is missing: run pip install ".[spark]".') from None
        # These loggers print a stack trace for errors that are also raised.
        for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger", "pyspark.sql.connect.logging"):
            pyspark.logger.PySparkLogger.getLogger(name).disabled = True
        logging.getLogger().addFilter(_not_from_py4j)
        # No pandas data frame is ever passed to Spark.
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        warnings.filterwarnings("ignore", r"\[RETRIES_EXCEEDED\]")
        self._require_reachable()
        try:
            self._wait(self._connect if self.url.is_connect else self._launch, has_workers=lambda: False)
        except (StoreError, UsageError):
            raise
        except Exception as error:
            raise StoreError(f"Spark did not start at {self.url} ({self.cause(error)}): {self.remedy}.") from None

    def run(self, action: Callable[[], Result]) -> Result:
        """Runs the action, with no timeout as long as Spark has workers."""
        try:
            return self._wait(action, self._has_workers)
        except Exception:
            self._require_reachable()
            raise

    def close(self) -> None:
        self._opened.close()

    @property
    def remedy(self) -> str:
        return "see the log of the Spark Connect server" if self.url.is_connect else f"see {self.log}"

    def cause(self, error: Exception) -> str:
        """A one-line summary of an error, without the Java stack trace or gRPC state."""
        lines = str(getattr(error, "java_exception", None) or error).strip().splitlines() or [type(error).__name__]
        details = [line.partition("=")[2].strip(' "') for line in lines if line.strip().startswith("details =")]
        gist = self.url.without_secrets((details or lines)[0])
        return gist.partition(" SQLSTATE")[0][:400].rstrip(". ")

    def _require_reachable(self) -> None:
        if self.url.addresses and not any(map(_is_reachable, self.url.addresses)):
            raise StoreError(f"Spark does not answer at {self.url}: start it, or correct the setting spark_url.")

    def _wait(self, action: Callable[[], Result], has_workers: Callable[[], bool]) -> Result:
        """Times out without workers, where Spark would wait for ever. The thread also stops pyspark catching Ctrl-C."""
        outcome = _in_background(action)
        last_had_workers = time.monotonic()
        while not wait([outcome], timeout=1).done:
            if has_workers():
                last_had_workers = time.monotonic()
            elif time.monotonic() - last_had_workers > self._patience:
                raise StoreError(
                    f"Spark at {self.url} gave no worker within {self._patience:g} seconds: see that it has free "
                    "cores and memory, or raise the setting spark_wait_seconds."
                )
        return outcome.result()

    def _connect(self) -> None:
        try:
            from pyspark.sql.connect.client.retries import DefaultPolicy
            from pyspark.sql.connect.session import SparkSession
        except ImportError:
            raise UsageError('Spark Connect needs more packages: run pip install "pyspark[connect]".') from None
        self.spark = SparkSession(self.url.text)
        self._opened.callback(_stop_with_timeout, self.spark.stop)
        self.spark.client.set_retry_policies([DefaultPolicy(**CONNECT_RETRIES)])  # type: ignore[arg-type]
        for name, value in SQL_SETTINGS.items():
            self.spark.conf.set(name, value)
        self.spark.range(1).collect()

    def _launch(self) -> None:
        from pyspark import SparkConf, SparkContext
        from pyspark.errors import PySparkRuntimeError
        from pyspark.java_gateway import launch_gateway
        from pyspark.sql import SparkSession

        java_home = os.environ.get("JAVA_HOME")
        if not shutil.which(Path(java_home, "bin", "java") if java_home else "java"):
            raise UsageError("Spark needs Java 17 or later: install it, or point JAVA_HOME at it.")
        self.log.touch(mode=0o600)  # an error may quote a private row
        with self.log.open("wb") as log:
            try:
                conf = SparkConf(loadDefaults=False).setAll(list(self._driver_settings().items()))
                gateway = launch_gateway(conf, {"stdout": log, "stderr": log})  # type: ignore[no-untyped-call]
            except PySparkRuntimeError:
                raise StoreError(f"Spark ended at once; it needs Java 17 or later: {self.remedy}.") from None
        self._opened.callback(_stop_jvm, gateway)
        context = SparkContext(gateway=gateway)
        self._opened.callback(_stop_with_timeout, context.stop)
        self.spark = SparkSession(context)
        if not self.url.is_local:
            # The list of executors includes the driver.
            self._has_workers = lambda: len(context._jsc.sc().statusTracker().getExecutorInfos()) > 1

    def _driver_settings(self) -> dict[str, str]:
        settings = SQL_SETTINGS | {
            "spark.master": self.url.text,
            "spark.app.name": "fr-assets",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.catalogImplementation": "in-memory",
            "spark.sql.warehouse.dir": f"file:{self._scratch / 'warehouse'}",
        }
        if self.url.is_local:
            settings["spark.driver.memory"] = f"{max(self._memory_mib, 1024)}m"
            # A comma would make it a list of folders.
            if "," not in str(self._scratch):
                settings["spark.local.dir"] = str(self._scratch / "spark")
        on_loopback = [host in ("localhost", "127.0.0.1") for host, _ in self.url.addresses]
        if self.url.is_local or (on_loopback and all(on_loopback)):
            settings |= {"spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1"}
        return settings


def _not_from_py4j(record: logging.LogRecord) -> bool:
    """Py4J writes a traceback to the root logger when Java is gone."""
    return "py4j" not in Path(record.pathname).parts


def _is_reachable(address: tuple[str, int]) -> bool:
    try:
        socket.create_connection(address, CONNECT_SECONDS).close()
    except (OSError, UnicodeError):
        return False
    return True


def _in_background(action: Callable[[], Result]) -> "Future[Result]":
    """Uses a daemon thread rather than an executor, so that a call that Spark never answers cannot block the exit."""
    outcome: Future[Result] = Future()

    def act() -> None:
        try:
            outcome.set_result(action())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=act, daemon=True).start()
    return outcome


def _stop_with_timeout(stop: Callable[[], None]) -> None:
    wait([_in_background(stop)], STOP_SECONDS)


def _stop_jvm(gateway: Any) -> None:
    """Stops the JVM. pyspark would keep it until Python exits, and reuse it with its old settings."""
    from pyspark import SparkContext

    gateway.shutdown()
    SparkContext._gateway = SparkContext._jvm = SparkContext._active_spark_context = None
    gateway.proc.stdin.close()
    with suppress(subprocess.TimeoutExpired):
        gateway.proc.wait(STOP_SECONDS)
    gateway.proc.kill()
    gateway.proc.wait()
