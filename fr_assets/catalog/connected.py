"""The feeds and steps that come from the settings alone. Without those settings, nothing of theirs is imported.

A setting that cannot work adds a sentence to `errors`, and the rest goes on.
"""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from fr_assets.graph.step import Step
from fr_assets.ingest.feed import Feed
from fr_assets.ingest.source import Source
from fr_assets.resources.errors import DeclarationError
from fr_assets.resources.table import Table
from fr_assets.settings import Settings


def topic_feeds(settings: Settings, sources: Sequence[Source], errors: list[str]) -> list[Feed]:
    feeds: dict[str, Feed] = {}
    if settings.kafka_url and not settings.kafka.topics:
        errors.append("The setting kafka_url is left out: kafka.topics names no topic.")
    by_name = {source.name: source for source in sources if source.can_be_fed}
    for topic, name in settings.kafka.topics.items():
        try:
            if not settings.kafka_url:
                raise DeclarationError("kafka_url is not set")
            if name not in by_name:
                raise DeclarationError(f"{name} is not among the sources that a topic can feed, {', '.join(by_name)}")
            from fr_assets.connectors.kafka.feed import TopicFeed

            feed = TopicFeed(topic, by_name[name], settings.kafka.sample_rates.get(topic))
            if feeds.setdefault(feed.key, feed) is not feed:
                raise DeclarationError(f"another topic has the asset {feed.key}")
        except DeclarationError as error:
            errors.append(f"The topic {topic} is left out: {error}.")
    return list(feeds.values())


def iceberg_steps(settings: Settings, tables: Sequence[Table], errors: list[str]) -> dict[Table, Step]:
    own = settings.iceberg
    if not own.catalog:
        if own.tables != ["*"]:
            errors.append("The setting iceberg.tables is left out: iceberg.catalog is not set.")
        return {}
    from fr_assets.connectors.iceberg.publish import ToIceberg

    offered = [table for table in tables if table.store == "lake" and table.queryable]
    chosen: dict[Table, None] = {}
    for pattern in own.tables:
        matched = [t for t in offered if t.name == pattern or (fnmatchcase(t.name, pattern) and not t.private)]
        chosen |= dict.fromkeys(matched)
        if not matched:
            errors.append(
                f"The table {pattern} is left out of Iceberg: no table of the lake with fixed columns matches."
            )
    personal = {f"{table.name}.{column.name}" for table in chosen for column in table.columns if column.personal}
    errors += [
        f"The column {name} is left out of Iceberg: it is no personal column of the tables in iceberg.tables."
        for name in own.personal_columns
        if name not in personal
    ]
    return {table: ToIceberg(table, own.personal_columns) for table in chosen}
