"""How each partition of a task was made. Stored as its fingerprint in the ledger, so it commits with the rows."""

import json
from dataclasses import asdict, dataclass
from datetime import date, datetime

from fr_assets.resources.ledger import Ledger
from fr_assets.resources.table import Table


@dataclass(frozen=True)
class Receipt:
    """The registry's format version also covers this format."""

    appid: str
    kind: str
    reference: datetime
    # True if the date was run on schedule, rather than only on request.
    scheduled: bool
    # Fingerprint of the task's definition and inputs.
    made_from: str

    def __str__(self) -> str:
        return json.dumps(asdict(self), default=str)


def receipts_of(ledger: Ledger, table: Table) -> dict[date, Receipt]:
    stored = {day: json.loads(each.fingerprint) for day, each in ledger.partitions(table).items() if each.fingerprint}
    return {
        day: Receipt(**each | {"reference": datetime.fromisoformat(each["reference"])}) for day, each in stored.items()
    }
