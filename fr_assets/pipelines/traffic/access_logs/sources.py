"""The sources of access logs. Other pipelines' extracts can read the columns that `access_lines.sql` names."""

from collections.abc import Mapping
from typing import Any

from fr_assets.ingest.source import Source
from fr_assets.pipelines.traffic.access_logs.readers import CaddyLines, CloudFrontLines, CommonLines
from fr_assets.resources.sql import sql_beside

sql = sql_beside(__file__)

# A file of one of the usual names is refused if its format is unknown. Files of other names are looked into as well.
ACCESS_NAME = r"(?i)(?:.*[._-])?(?:access|varnishncsa)(?:[._-].*)?(?:[._-]log|\.jsonl?)(?:[._-].*|\d+)?"
CLOUDFRONT_NAME = r"(?:.*[._-])?[A-Z0-9]{10,20}\.\d{4}-\d\d-\d\d-\d\d\.\w+"
CADDY_FIELDS = (
    *("ts", "status", "size", "logger", "request.method", "request.host", "request.uri"),
    *("request.client_ip", "request.remote_ip", "request.remote_addr"),
)
# Each is a list of values.
CADDY_HEADERS = (
    *(f"request.headers.{name}" for name in ("User-Agent", "Referer", "X-Forwarded-For")),
    "resp_headers.Content-Type",
)


def access_logs(shared: Mapping[str, Any]) -> list[Source]:
    """`shared` are the arguments that all sources of `requests` have in common."""
    return [
        Source(
            name="access_request_logs",
            description="The access log of nginx, Apache or varnishncsa, in the common or the combined format.",
            pattern=ACCESS_NAME,
            example="access.log",
            reader=CommonLines(),
            sql=(sql("access_fields.common"), sql("access_lines")),
            line_by_line=True,
            **shared,
        ),
        Source(
            name="caddy_request_logs",
            description="Caddy's access log, as JSON lines.",
            pattern=ACCESS_NAME,
            example="access-2025-12-02T00-00-00.000.log.gz",
            reader=CaddyLines(CADDY_FIELDS, CADDY_HEADERS),
            sql=(sql("access_fields.caddy"), sql("access_lines")),
            line_by_line=True,
            **shared,
        ),
        Source(
            name="cloudfront_request_logs",
            description="CloudFront's standard logs, with the columns that their `#Fields` line names.",
            pattern=CLOUDFRONT_NAME,
            example="E2EXAMPLE4ABCD.2025-12-02-00.a1b2c3d4.gz",
            reader=CloudFrontLines(),
            sql=(sql("access_fields.cloudfront"), sql("access_lines")),
            **shared,
        ),
    ]
