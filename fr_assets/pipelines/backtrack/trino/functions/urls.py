"""Decodes the parts that `urls.sql` takes from a URL."""

import re
from collections.abc import Callable
from urllib.parse import unquote_to_bytes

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
    # Java replaces an encoded surrogate as a whole, and Python each of its bytes.
    return re.sub(rb"\xed[\xa0-\xbf][\x80-\xbf]?", b"\xff", unquote_to_bytes(encoded)).decode(errors="replace")
