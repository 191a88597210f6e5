"""Where Cassandra is (its URL), and how to use it (its settings)."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qsl, unquote

from pydantic import BaseModel, ConfigDict, Field, field_validator

from fr_assets.resources.errors import UsageError

DEFAULT_PORT = 9042
URL = re.compile(
    r"cassandra://(?:(?P<user>[^:/?#]+):(?P<password>[^/?#]*)@)?(?P<hosts>[^@/?#]+)"
    r"(?:/(?P<keyspace>[^@/?#]*)/?)?(?:\?(?P<options>[^#]*))?",
    re.IGNORECASE,
)
HOST = re.compile(r"(?:(?P<name>(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?)|\[(?P<ipv6>[\da-fA-F:.]+)\])(?::(?P<port>\d{1,5}))?")
KEYSPACE = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,47}")


class CassandraSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    consistency: Literal["ONE", "LOCAL_ONE", "TWO", "THREE", "QUORUM", "LOCAL_QUORUM", "EACH_QUORUM", "ALL"] = Field(
        default="LOCAL_QUORUM", description="How many replicas must answer each read and write."
    )
    replication: int = Field(default=1, ge=1, description="Copies of each row, in a keyspace that fr-assets creates.")
    datacenter: str | None = Field(
        default=None, description="The data centre to talk to, and the one that holds a new keyspace's copies."
    )
    timeout: float = Field(default=15, gt=0, description="Seconds to wait for the answer to one request.")
    retries: int = Field(
        default=6, ge=0, description="How often to repeat a failed write; the pause doubles from 0.25 up to 10 seconds."
    )
    concurrency: int = Field(default=64, ge=1, le=1024, description="Write requests in flight at once.")
    batch_rows: int = Field(
        default=10,
        ge=1,
        le=100,
        description="Rows in one write request. Cassandra logs warnings above 10; 1 is the least work for a cluster.",
    )

    @field_validator("consistency", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.upper() if isinstance(value, str) else value


@dataclass(frozen=True)
class CassandraAddress:
    hosts: tuple[str, ...]
    port: int
    keyspace: str
    user: str | None
    password: str = field(repr=False)
    tls: bool
    ca: Path | None
    check_hostname: bool

    def __str__(self) -> str:
        hosts = ",".join(f"[{host}]" if ":" in host else host for host in self.hosts)
        return f"Cassandra at {hosts}:{self.port}/{self.keyspace}"


def parse_url(url: str) -> CassandraAddress:
    parts = URL.fullmatch(url.strip())
    if not parts:
        raise _malformed("is malformed (in a password, write / ? # as %2F %3F %23)")
    hosts, port = _hosts_and_port(parts["hosts"])
    if not KEYSPACE.fullmatch(parts["keyspace"] or ""):
        raise _malformed("needs a keyspace of up to 48 letters, digits and underscores, starting with a letter")

    options = dict(parse_qsl(parts["options"] or "", keep_blank_values=True))
    ca = options.pop("ca", None)
    tls = _flag(options.pop("tls", "true" if ca else "false"))
    check_hostname = _flag(options.pop("check_hostname", "true"))
    if options:
        raise _malformed("has an option other than tls, ca and check_hostname")
    if ca and not tls:
        raise _malformed("names a ca file but turns tls off")
    return CassandraAddress(
        hosts=hosts,
        port=port,
        # CQL folds unquoted names to lower case.
        keyspace=parts["keyspace"].lower(),
        user=unquote(parts["user"]) if parts["user"] else None,
        password=unquote(parts["password"] or ""),
        tls=tls,
        ca=Path(ca) if ca else None,
        check_hostname=check_hostname,
    )


def _hosts_and_port(text: str) -> tuple[tuple[str, ...], int]:
    hosts, ports = [], set()
    for entry in text.split(","):
        host = HOST.fullmatch(entry.strip())
        if not host or not 0 < int(host["port"] or DEFAULT_PORT) < 65536:
            raise _malformed("has a bad host or port")
        hosts.append(host["name"] or host["ipv6"])
        if host["port"]:
            ports.add(int(host["port"]))
    if len(ports) > 1:
        raise _malformed("must give all hosts the same port")
    return tuple(hosts), ports.pop() if ports else DEFAULT_PORT


def _flag(text: str) -> bool:
    if text.lower() not in {"true", "false"}:
        raise _malformed("takes true or false for tls and check_hostname")
    return text.lower() == "true"


def _malformed(problem: str) -> UsageError:
    # Never quote the URL: in a malformed one, the password may be anywhere.
    return UsageError(
        f"The Cassandra URL {problem}: "
        "write it as cassandra://[user:password@]host1,host2[:port]/keyspace[?tls=true&ca=FILE]."
    )
