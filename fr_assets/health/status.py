"""The state of a home, as `fr-assets status --format json` gives it."""

from typing import Any

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.refresh import plan
from fr_assets.graph.step import Request
from fr_assets.home import Home
from fr_assets.ingest.checks import missing_slots
from fr_assets.orchestration.instance import check_storage
from fr_assets.resources.errors import StoreError
from fr_assets.resources.ledger import Outcome


def status_of(home: Home, catalog: Catalog) -> dict[str, Any]:
    records = list(home.ledger.files().values())
    inbox = catalog.ingest.scan_inbox(home, Request())
    waiting = {path for pending in inbox.pending for path in pending.copies}
    outdated = waiting | {each.path for each in inbox.departed}
    seen_paths = [each for path, each in sorted(home.ledger.seen_paths().items()) if path not in outdated]
    work = plan(catalog, home, Request(), [step for step in catalog.steps if step is not catalog.ingest])
    try:
        check_storage(home)
    except StoreError as error:
        work.obstacles.append(str(error))
    return {
        "home": str(home.folder),
        "inbox": str(home.inbox),
        "stores": {"pgehres": home.pgehres.description, "cassandra": home.serving.description},
        "files": [
            {
                "filename": record.filename,
                "source": record.source,
                "state": record.state,
                "path": record.path,
                "stamp": record.stamp,
                "loaded_at": record.loaded_at.replace(microsecond=0),
                "lines": record.lines,
                "consumed": record.consumed,
                "ignored": sum(record.ignored.values()),
                "invalid": sum(record.invalid.values()),
                "ignored_reasons": record.ignored,
                "invalid_reasons": record.invalid,
            }
            for record in records
        ],
        "waiting": sorted(waiting),
        "refused": [{"path": each.path, "cause": each.cause} for each in seen_paths if each.outcome == Outcome.REFUSED],
        "unrecognised": [each.path for each in seen_paths if each.outcome == Outcome.UNRECOGNISED],
        "missing_slots": [
            {"source": source.name, "first": first, "last": last, "slots": count}
            for source in catalog.sources
            for first, last, count in missing_slots(source, home.ledger)
        ],
        "stale": {step.title: list(labels) for step, labels in work.work.items()},
        "errors": [*catalog.load_errors, *work.obstacles],
    }
