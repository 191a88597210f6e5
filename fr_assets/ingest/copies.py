"""Telling whether a file must be parsed, by comparing its copies with each other and with what was loaded."""

from dataclasses import replace
from pathlib import Path

from fr_assets.ingest.inbox import Arrival, signed
from fr_assets.ingest.raw_file import Refused, content_of
from resources.ledger import FileState, Outcome, Sighting


def compare_copies(arrival: Arrival) -> list[Sighting]:
    """A sighting for each copy. They are hashed only where that may spare parsing, or show that they differ."""
    signature, record, paths = arrival.signature, arrival.record, sorted(arrival.copies)
    if arrival.source is None:
        return [arrival.turned_away(path) for path in paths]
    if record and record.state == FileState.INHERITED:
        return [Sighting(path, signature, Outcome.ACCEPTED, record.content) for path in paths]
    if needs_no_comparing(arrival):
        return [Sighting(paths[0], signature, Outcome.ACCEPTED)]
    seen = []
    for path in paths:
        try:
            seen.append(Sighting(path, signature, Outcome.ACCEPTED, content_of(Path(path))))
        except Refused as refusal:
            seen.append(Sighting(path, signed(signature, str(refusal)), Outcome.REFUSED, cause=str(refusal)))
    for index, each in enumerate(seen):
        if each.content and (others := [other.path for other in seen if other.content not in (None, each.content)]):
            cause = f"it has the same name as {others[0]} but other content; remove the wrong one"
            seen[index] = replace(each, outcome=Outcome.REFUSED, cause=cause)
    return seen


def needs_no_comparing(arrival: Arrival) -> bool:
    """Whether a file is to be parsed whatever it holds."""
    record = arrival.record
    return len(arrival.copies) == 1 and (record is None or must_parse(arrival, record.content))


def must_parse(arrival: Arrival, content: str | None) -> bool:
    record = arrival.record
    if record is None or arrival.source is None or content != record.content:
        return True
    if record.state == FileState.LOADED:
        return arrival.redo or record.rules != arrival.source.rules
    return record.state == FileState.RETRACTED and arrival.named
