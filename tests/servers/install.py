"""Finds or installs the programs that tests need. Each function returns a path or raises UnavailableError."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from tests.servers.availability import UnavailableError

MYSQL_VERSION = "8.4"
CASSANDRA_VERSION = "5.0.9"
KAFKA_VERSION = "4.4.0"
DRUID_VERSION = "33.0.0"
TRINO_VERSION = "434"
# Druid's own POM names two more repositories and a native library, none of which it needs here.
POM = """\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>fr-assets</groupId><artifactId>test-server</artifactId><version>1</version>
  <repositories>{switched_off}</repositories>
  <dependencies><dependency>
    <groupId>{0}</groupId><artifactId>{1}</artifactId><version>{2}</version>
    <exclusions><exclusion><groupId>org.hyperic</groupId><artifactId>*</artifactId></exclusion></exclusions>
  </dependency></dependencies>
</project>
"""
SWITCHED_OFF = "".join(
    f"<repository><id>{name}</id><url>file:///nowhere</url>"
    "<releases><enabled>false</enabled></releases><snapshots><enabled>false</enabled></snapshots></repository>"
    for name in ("sigar", "cflt-public")
)
COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"


def mariadbd() -> Path:
    return _system_program("mariadb-server", lambda: which("mariadb-install-db") and which("mariadbd"))


def chromium() -> Path:
    return _system_program("chromium", lambda: which("chromium") or which("chromium-browser"))


def openssl() -> Path:
    return _system_program("openssl", lambda: which("openssl"))


def nginx() -> Path:
    """Not Debian's, which starts a server on every interface when it is installed."""
    return _from_conda_forge("nginx", "nginx") / "sbin" / "nginx"


def logrotate() -> Path:
    return _system_program("logrotate", lambda: which("logrotate"))


def goaccess() -> Path:
    return _system_program("goaccess", lambda: which("goaccess"))


def java() -> Path:
    """Java 17, the newest that Cassandra 5.0 runs on."""
    return _system_program("openjdk-17-jre-headless", _find_java_17)


def mysqld() -> Path:
    return _from_conda_forge(f"mysql-{MYSQL_VERSION}", f"mysql-server={MYSQL_VERSION}") / "bin" / "mysqld"


def trino_folder() -> Path:
    return _from_conda_forge(f"trino-{TRINO_VERSION}", f"trino-server={TRINO_VERSION}") / "opt" / "trino-server"


def seaweedfs() -> Path:
    return _from_conda_forge("seaweedfs", "seaweedfs") / "bin" / "weed"


def cassandra_jars() -> Path:
    return _from_maven("cassandra", "org.apache.cassandra", "cassandra-all", CASSANDRA_VERSION)


def kafka_jars() -> Path:
    return _from_maven("kafka", "org.apache.kafka", "kafka_2.13", KAFKA_VERSION)


def druid_jars() -> Path:
    return _from_maven("druid", "org.apache.druid", "druid-services", DRUID_VERSION)


def _from_conda_forge(name: str, package: str) -> Path:
    def download(folder: Path) -> None:
        if not which("micromamba"):
            raise UnavailableError(f"{package} comes from conda-forge: put micromamba on PATH.")
        _run("micromamba", "create", "-y", "-p", folder / "env", "--override-channels", "-c", "conda-forge", package)

    return _cached(name, download) / "env"


def _from_maven(name: str, group: str, artifact: str, version: str) -> Path:
    def download(folder: Path) -> None:
        maven = _system_program("maven", lambda: which("mvn"))
        (folder / "pom.xml").write_text(POM.format(group, artifact, version, switched_off=SWITCHED_OFF))
        # Two at once could spoil Maven's own cache.
        with FileLock(_cache() / "maven.lock"):
            _run(maven, "-B", "-q", "-f", folder / "pom.xml", COPY_DEPENDENCIES, f"-DoutputDirectory={folder / 'lib'}")

    return _cached(f"{name}-{version}", download) / "lib"


def which(name: str) -> Path | None:
    # Debian keeps servers in /usr/sbin, which is not on an ordinary user's PATH.
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    return Path(found) if found else None


def _cache() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fr-assets" / "servers"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _cached(name: str, download: Callable[[Path], None]) -> Path:
    # A conda environment cannot be renamed into place, so a marker says that a download is whole.
    folder = _cache() / name
    with FileLock(_cache() / f"{name}.lock"):
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            download(folder)
            (folder / "complete").touch()
    return folder


def _system_program(package: str, find: Callable[[], Path | None]) -> Path:
    with FileLock(_cache() / "apt.lock"):
        if not find():
            _apt_install(package)
        if program := find():
            return program
    raise UnavailableError(f"{package} is installed, but its program is not on PATH.")


def _apt_install(package: str) -> None:
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if not which("apt-get") or (sudo and not _has_passwordless_sudo()):
        raise UnavailableError(f"{package} is missing: run `sudo apt-get install {package}`, or your system's equal.")
    apt_get = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]
    _run(*apt_get, "update")
    _run(*apt_get, "install", "-y", "--no-install-recommends", package)


def _has_passwordless_sudo() -> bool:
    return bool(which("sudo")) and subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0


def _find_java_17() -> Path | None:
    from_home = Path(os.environ["JAVA_HOME"], "bin", "java") if os.environ.get("JAVA_HOME") else None
    for program in (from_home, which("java"), *sorted(Path("/usr/lib/jvm").glob("*17*/bin/java"))):
        if program and program.exists():
            answer = subprocess.run([program, "-version"], capture_output=True, text=True)
            if 'version "17' in answer.stderr:
                return program.resolve()
    return None


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise UnavailableError(f"`{' '.join(map(str, command))}` failed:\n{(done.stdout + done.stderr)[-2000:]}")
