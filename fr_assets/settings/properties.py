"""Tables of settings whose keys have dots, and the extras that some settings need."""

import json
import re
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Annotated
from urllib.parse import unquote

from pydantic import BeforeValidator, SecretStr

SECRET_NAME = r"(?i:password|pwd|secret|token|credential|key\.pem|jaas|authorization)"


def flatten(table: object) -> object:
    """TOML reads `a.b = 1` as a table in a table, where `"a.b" = 1` was meant."""
    if not isinstance(table, dict):
        return table
    flat: dict[str, object] = {}
    for key, value in table.items():
        inner = flatten(value)
        flat |= {f"{key}.{name}": each for name, each in inner.items()} if isinstance(inner, dict) else {key: value}
    return flat


def _as_text(value: object) -> object:
    return json.dumps(value) if isinstance(value, bool | int | float) else value


# A client library's own properties. Any of them may be a password.
Properties = Annotated[dict[str, Annotated[SecretStr, BeforeValidator(_as_text)]], BeforeValidator(flatten)]


def revealed(properties: Properties) -> dict[str, str]:
    return {name: value.get_secret_value() for name, value in properties.items()}


def without_login(url: str) -> str:
    """A password may stand before the host, or among the options."""
    return re.sub(r"(?<=://).*@|[?;].*", "", url)


def without_secrets(text: str, properties: Mapping[str, str]) -> str:
    """A library's words, less the passwords of its properties, those within URLs too."""
    secrets = [value for name, value in properties.items() if re.search(SECRET_NAME, name)]
    for value in properties.values():
        secrets += re.findall(rf"(?:{SECRET_NAME})=([^&;]+)", value)
        for password in re.findall(r"://[^:/@]*:(.*)@", value):
            # A library that takes a password for a port or a path quotes it in parts.
            secrets += [
                password,
                unquote(password),
                *(part for part in re.split(r"[/?#@:]", password) if len(part) > 2),
            ]
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, "***")
    return text


def require_extra(extra: str, module: str) -> None:
    if not find_spec(module):
        raise ValueError(f"it needs the extra `{extra}`: in the clone, run pip install -c constraints.txt '.[{extra}]'")
