"""Where Spark is: on this machine, at a cluster's master, or behind a Spark Connect server."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from fr_assets.resources.errors import UsageError

CONNECT_PORT = 15002
_HOST = r"(?:[\w.-]+|\[[0-9a-fA-F:]+\])"
_FORMS = re.compile(
    rf"local(\[(\*|[1-9]\d*)(, *\d+)?\])?|yarn|k8s://[^\s@]+"
    rf"|spark://(?P<masters>{_HOST}:\d{{1,5}}(,{_HOST}:\d{{1,5}})*)/?"
    rf"|sc://(?P<server>{_HOST})(:(?P<port>\d{{1,5}}))?(/(?P<options>(;[\w.-]+=[^;=\s]+)*))?"
)


@dataclass(frozen=True)
class SparkUrl:
    text: str = field(repr=False)
    # Hosts and ports, of which at least one must be reachable. Empty for local, YARN and Kubernetes.
    addresses: tuple[tuple[str, int], ...] = ()
    options: tuple[str, ...] = field(default=(), repr=False)

    @classmethod
    def parse(cls, text: str) -> "SparkUrl":
        found = _FORMS.fullmatch(text.strip())
        if not found:
            raise UsageError("Write local[*], spark://host:7077 or sc://host:15002/;option=value.")
        addresses = [(found["server"], found["port"] or CONNECT_PORT)] if found["server"] else []
        if found["masters"]:
            addresses = [master.rpartition(":")[::2] for master in found["masters"].split(",")]
        if any(not 0 < int(port) < 2**16 for _, port in addresses):
            raise UsageError("A port is a number from 1 to 65535.")
        options = tuple((found["options"] or "").split(";")[1:])
        return cls(found[0].rstrip("/"), tuple((host.strip("[]"), int(port)) for host, port in addresses), options)

    @property
    def is_local(self) -> bool:
        return self.text.startswith("local")

    @property
    def is_connect(self) -> bool:
        return self.text.startswith("sc://")

    def __str__(self) -> str:
        return self.text.partition("/;")[0]

    def without_secrets(self, message: str) -> str:
        """Masks option values. Spark Connect sends unknown options as headers, so any of them may be a credential."""
        for name, _, value in (option.partition("=") for option in self.options):
            if name not in ("use_ssl", "user_id", "user_agent") and not name.startswith("grpc_"):
                message = message.replace(value, "***").replace(unquote(value), "***")
        return message
