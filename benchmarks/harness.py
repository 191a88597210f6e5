"""What a benchmark is given: scratch space, servers, cached workloads, and timed commands."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from fr_assets.samples import Workload
from tests.servers import Cassandra, MariaDB

FR_ASSETS = [sys.executable, "-m", "fr_assets"]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fr-assets" / "workloads"


@dataclass(frozen=True)
class Timing:
    seconds: float
    # Of the largest process.
    peak_mib: float = 0


@dataclass
class Bench:
    # Multiplies the usual size.
    scale: float
    # Command lines of predecessors, by name. In one, {folder} stands for the input and {url} for an empty database.
    peers: dict[str, str]
    resources: ExitStack = field(default_factory=ExitStack)

    def folder(self) -> Path:
        return Path(self.resources.enter_context(tempfile.TemporaryDirectory(prefix="fr-bench-")))

    @cached_property
    def mariadb(self) -> MariaDB:
        return self.resources.enter_context(MariaDB())

    @cached_property
    def cassandra(self) -> Cassandra:
        return self.resources.enter_context(Cassandra(heap="2g", quick_start=False))

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.scale))

    def workload(self, workload: Workload, files: int, lines: int) -> Path:
        """A folder of made-up logs. They take longer to write than to load, so they are kept."""
        folder = CACHE / f"{workload.kind}-{files}x{lines}"
        if not folder.exists():
            workload.write(folder.with_suffix(".part"), files, lines)
            folder.with_suffix(".part").rename(folder)
        return folder

    def fr_assets(self, *arguments: object, home: Path | None = None, status: int = 0, **settings: str) -> Timing:
        variables = {f"FR_{name.upper()}": value for name, value in settings.items()}
        return self.time([*FR_ASSETS, *arguments], {"FR_HOME": str(home or self.folder()), **variables}, status)

    def peer(self, name: str, folder: Path) -> Timing | None:
        if name not in self.peers:
            return None
        values = {"folder": folder, "url": self.mariadb.new_database()}
        return self.time([word.format(**values) for word in shlex.split(self.peers[name])])

    def time(self, command: list[object], variables: dict[str, str] | None = None, status: int = 0) -> Timing:
        # Compiled modules are kept, as they are in any installation.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("FR_", "PYTHONDONTWRITEBYTECODE"))}
        with tempfile.TemporaryFile("w+") as output:
            started = time.perf_counter()
            process = subprocess.Popen(
                list(map(str, command)), env=inherited | (variables or {}), stdout=output, stderr=output
            )
            _, ending, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(ending)
            if process.returncode != status:
                output.seek(0)
                raise RuntimeError(f"{command} failed:\n{output.read()[-3000:]}")
        return Timing(seconds, usage.ru_maxrss / 1024)

    def report(self, work: str, ours: Timing, baseline: str = "", theirs: Timing | None = None) -> None:
        memory = f"{ours.peak_mib:,.0f} MiB" if ours.peak_mib else ""
        against = f"{baseline}: {theirs.seconds:.1f} s | {theirs.seconds / ours.seconds:.2f}" if theirs else " | "
        print(f"| {work} | {ours.seconds:.2f} s | {memory} | {against} |", flush=True)
