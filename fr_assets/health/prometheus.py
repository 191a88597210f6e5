"""The problems and the age of each feed, in Prometheus' text format."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC

from fr_assets.catalog.catalog import Catalog
from fr_assets.health.look import look
from fr_assets.health.problem import Severity
from fr_assets.health.public import without_places
from fr_assets.home import Home
from fr_assets.web.coverage import freshness

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
# Each is a time series for Prometheus to keep.
MOST_PROBLEMS_NAMED = 100


def metrics(home: Home, catalog: Catalog) -> str:
    health = look(home, catalog)
    problems, sources = health.problems, freshness(home, catalog.sources) if health.is_complete else []
    named = dict.fromkeys(
        (p.severity.value, p.check, without_places(home, p.subject)) for p in problems[:MOST_PROBLEMS_NAMED]
    )
    lines = [
        *_gauge(
            "problems",
            "Problems that stand.",
            (({"severity": severity.value}, sum(p.severity == severity for p in problems)) for severity in Severity),
        ),
        *_gauge(
            "problem",
            f"1 for each of the first {MOST_PROBLEMS_NAMED} problems.",
            ((dict(zip(("severity", "check", "subject"), each, strict=True)), 1) for each in named),
        ),
        *_gauge(
            "files_waiting", "Files that wait for a run.", [({}, sum(bool(f.source) for f in health.inbox.pending))]
        ),
        *_gauge("files_loaded", "Files that count.", (({"source": row["source"]}, row["files"]) for row in sources)),
        *_gauge(
            "last_load_timestamp_seconds",
            "When a file of this source was last loaded.",
            (({"source": row["source"]}, int(row["last_loaded"].replace(tzinfo=UTC).timestamp())) for row in sources),
        ),
    ]
    return "".join(f"{line}\n" for line in lines)


def _gauge(name: str, meaning: str, samples: Iterable[tuple[Mapping[str, str], int]]) -> Iterator[str]:
    yield f"# HELP fr_assets_{name} {meaning}"
    yield f"# TYPE fr_assets_{name} gauge"
    for labels, value in samples:
        pairs = ",".join(f'{label}="{_escaped(text)}"' for label, text in labels.items())
        yield f"fr_assets_{name}{{{pairs}}} {value}" if pairs else f"fr_assets_{name} {value}"


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
