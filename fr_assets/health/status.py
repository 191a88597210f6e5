"""The state of a home, as `fr-assets status --format json` gives it."""

from typing import Any

from fr_assets.catalog.catalog import Catalog
from fr_assets.health.feeds import missing_slots
from fr_assets.health.look import look
from fr_assets.health.problem import BROKEN_CODE, UNUSABLE_HOME, Problem, Severity
from fr_assets.home import Home
from fr_assets.resources.ledger_schema import Outcome


def status_of(home: Home, catalog: Catalog) -> dict[str, Any]:
    records = list(home.ledger.files().values())
    health = look(home, catalog)
    waiting = {path for pending in health.inbox.pending for path in pending.copies}
    outdated = waiting | {each.path for each in health.inbox.departed}
    seen_paths = [each for path, each in sorted(home.ledger.not_accepted().items()) if path not in outdated]
    unusable = [p for p in health.problems if p.check in (BROKEN_CODE, UNUSABLE_HOME) and p.severity == Severity.ERROR]
    return {
        "home": str(home.folder),
        "inbox": str(home.inbox),
        "stores": {"pgehres": home.pgehres.description, "cassandra": home.serving.description},
        "problems": list(map(_as_json, health.problems)),
        "ignored_problems": list(map(_as_json, health.ignored)),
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
        "stale": {step.title: list(labels) for step, labels in health.plan.work.items()},
        "errors": [*(each.message for each in unusable), *health.plan.obstacles],
    }


def _as_json(problem: Problem) -> dict[str, str]:
    return {
        "severity": problem.severity.value,
        "subject": problem.subject,
        "message": problem.message,
        "check": problem.check,
    }
