"""The ways in which a topic's numbers can be missing or behind."""

import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import sqlalchemy as sa

from fr_assets.connectors.kafka.broker import Broker, TopicState
from fr_assets.connectors.kafka.names import LOST, NAME, parse_name
from fr_assets.connectors.kafka.positions import Position, StoredTopic, noted_positions
from fr_assets.graph.built_in_checks import FEED_DELIVERS, NOT_BEHIND, CheckKey
from fr_assets.health.feeds import SLOTS_OF_PATIENCE
from fr_assets.health.problem import Problem, Severity
from fr_assets.home import Home
from fr_assets.resources.ledger import starting_with
from fr_assets.resources.ledger_schema import files

if TYPE_CHECKING:
    from fr_assets.connectors.kafka.feed import TopicFeed

NO_OFFSETS_LOST = "no_offsets_lost"
CHECKS = {
    NOT_BEHIND: "The broker answers, and no message has waited for longer than `kafka.max_lag_seconds`.",
    NO_OFFSETS_LOST: "The broker deleted no message before it was read, and the topic is still the same one.",
    FEED_DELIVERS: "Once messages have come on time, they keep coming.",
}
ACCEPT = "Add this subject to ignore_problems once that is settled."


def _problem(feed: "TopicFeed", check: str, subject: str, message: str, waiting_for: str | None = None) -> Problem:
    shown_on = [CheckKey(feed.key, check)]
    if check == NO_OFFSETS_LOST:
        shown_on.append(CheckKey(next(iter(feed.source.outputs)).key, NOT_BEHIND))
    return Problem(Severity.WARNING, check, f"{feed.key} {subject}".rstrip(), message, tuple(shown_on), waiting_for)


def _lost(home: Home, feed: "TopicFeed", partition: int, offsets: range) -> Problem:
    missing = "any of their events since kafka.start" if home.settings.kafka.start else "their events"
    message = f"The broker deleted {len(offsets):,} offsets before they were read, so {missing} are missing. {ACCEPT}"
    return _problem(feed, NO_OFFSETS_LOST, f"partition {partition} offsets {offsets[0]} to {offsets[-1]}", message)


def losses(home: Home, feed: "TopicFeed") -> Iterator[Problem]:
    own = starting_with(files.c.filename, feed.start)
    for (filename,) in home.ledger.select(sa.select(files.c.filename).where(own, files.c.filename.contains(LOST))):
        if NAME.fullmatch(filename) and (name := parse_name(filename)).is_lost:
            yield _lost(home, feed, name.partition, range(name.accounts_from, name.offset))


def holes(feed: "TopicFeed", stored: StoredTopic, positions: Mapping[int, Position]) -> Iterator[Problem]:
    for number, position in positions.items():
        for hole in stored.holes(number, position.settled)[0]:
            subject = f"partition {number} offsets {hole.start.end} to {hole.stop - 1}"
            message = "Their file was deleted before it was loaded. A run fetches them again."
            yield _problem(feed, NOT_BEHIND, subject, message, waiting_for=subject)


def recreations(home: Home, feed: "TopicFeed", state: TopicState) -> Iterator[Problem]:
    names, current = files.c.filename, f"{feed.start}{state.id}."
    earlier = {series.removeprefix(feed.start)[:8] for series in noted_positions(home, feed.start)}
    others = sa.select(sa.func.substr(names, len(feed.start) + 1, 8)).distinct()
    for side in (names < current, names > f"{current}~"):
        earlier |= {each for (each,) in home.ledger.select(others.where(starting_with(names, feed.start), side))}
    for topic_id in sorted(earlier - {state.id}):
        message = (
            "The topic was deleted and made again, or this is another cluster. It is read from its start, beside the "
            f"files named {feed.start}{topic_id}*. What those had not yet read is missing, and what is sent again "
            f"counts twice unless they are retracted. {ACCEPT}"
        )
        yield _problem(feed, NO_OFFSETS_LOST, f"was {topic_id}", message)


def unreadable(home: Home, feed: "TopicFeed", state: TopicState, stored: StoredTopic) -> Iterator[Problem]:
    if (start := home.settings.kafka.start) and not stored.noted and start > datetime.now(UTC):
        yield _problem(feed, NOT_BEHIND, "start", f"Nothing is read before kafka.start, {start:%Y-%m-%d %H:%M}.")
    for number, offsets in home.client(Broker).held_back(feed.topic, state).items():
        message = f"Its messages from offset {offsets.start} on wait for a producer to end a transaction."
        yield _problem(feed, NOT_BEHIND, f"partition {number}", message, waiting_for=str(offsets.start))


def delays(home: Home, feed: "TopicFeed", state: TopicState, positions: Mapping[int, Position]) -> Iterator[Problem]:
    unread = {}
    for number, position in positions.items():
        offsets = state.partitions[number]
        if position.offset < offsets.oldest:
            yield _lost(home, feed, number, range(position.end, offsets.oldest))
        if fell_behind := position.offset if position.offset > offsets.end else position.broker_fell_behind:
            message = (
                "The broker has lost messages that were read, as after an unclean election or a restore. "
                f"New ones that it puts before this offset are not read. {ACCEPT}"
            )
            yield _problem(feed, NO_OFFSETS_LOST, f"partition {number} fell behind offset {fell_behind}", message)
        if (start := max(position.offset, offsets.oldest)) < offsets.end:
            unread[number] = range(start, offsets.end)
    if unread:
        yield _lag(home, feed, state, unread, max(each.caught_up_at for each in positions.values()))
        return
    slot, live_at = feed.source.slot, max(each.live_at for each in positions.values())
    if slot and live_at and time.time() - live_at > SLOTS_OF_PATIENCE * slot.total_seconds():
        since = datetime.fromtimestamp(live_at, UTC)
        yield _problem(feed, FEED_DELIVERS, "", f"It is silent since {since:%Y-%m-%d %H:%M}. Check its producers.")


def _lag(home: Home, feed: "TopicFeed", state: TopicState, unread: Mapping[int, range], caught_up_at: float) -> Problem:
    limit = home.settings.kafka.max_lag_seconds
    # Both must be old: a producer may stamp a new message with an old time.
    if time.time() - caught_up_at > limit and caught_up_at:
        recent = home.client(Broker).offsets_since(feed.topic, state, time.time() - limit)
        if any(offsets.start < recent[number] for number, offsets in unread.items()):
            message = f"It lags: messages have waited for over {limit:g} seconds. No run reads them, or too slowly."
            return _problem(feed, NOT_BEHIND, "lag", message)
    message = f"Messages are waiting for a run: up to {sum(map(len, unread.values())):,}."
    return _problem(feed, NOT_BEHIND, "", message, waiting_for=str(sum(each.start for each in unread.values())))
