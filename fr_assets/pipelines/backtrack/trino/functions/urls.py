"""Decodes the parts that `urls.sql` takes from a URL."""

from collections.abc import Callable
from urllib.parse import unquote

from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.functions.strings import sql_or_python
from fr_assets.pipelines.backtrack.trino.values import Value


def _decoded(part: str) -> Callable[..., Value]:
    def build(calls: Calls, *arguments: Value) -> Value:
        return calls("percent decoding", calls(f"encoded {part}", *arguments))

    return build


path, query, fragment, parameter, text = map(_decoded, ("path", "query", "fragment", "parameter", "text"))
percent_decoding = sql_or_python("percent decoding")


def decode(encoded: str) -> str:
    return unquote(encoded, errors="replace")
