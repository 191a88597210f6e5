"""The SQL for properties' values: of one record, and of a user after all their records.

A user's property starts from the last record that set or cleared it. Only the amendments after that one matter:
`user_setOnce`, `user_add` and the appends. So one grouping does it all, and a user without amendments has no list.
"""

from collections.abc import Mapping

from fr_assets.pipelines.backtrack.registry import SQL_TYPES, Property
from fr_assets.pipelines.backtrack.tables import FILE_ORDER
from fr_assets.resources.sql import quote_name, quote_text

# What `users_query` needs of `ta_records`.
RECORD_COLUMNS = f"""
record_type AS "$type", properties AS "$properties", DATE '0001-01-01' AS "$run_date", line_number AS "$line",
{FILE_ORDER} AS "$origin"
"""

USERS = """
SELECT "#user_id", "#account_id", "$distinct_id".value AS "#distinct_id", "#update_time"{results}
FROM (
    SELECT *{amendments}
    FROM (
        SELECT
            "#user_id",
            max(coalesce("#account_id", "$account")) AS "#account_id",
            max(CASE WHEN "#distinct_id" IS NOT NULL OR "$type" = 'user_del' THEN {{
                'place': "$place", 'value': CASE WHEN "$type" <> 'user_del' THEN "#distinct_id" END
            }} END) AS "$distinct_id",
            max("#event_time") AS "#update_time",
            list_sort(
                list({{'place': "$place", 'type': "$type", 'properties': "$properties"}})
                FILTER ("$type" NOT IN ('user_set', 'user_unset', 'user_del'))
            ) AS "$amendments"{starts}
        FROM (SELECT *, create_sort_key(
            ("#event_time", "$run_date", "$origin", "$line"), 'ASC NULLS LAST'
        ) AS "$place" FROM {source})
        GROUP BY "#user_id"
        HAVING arg_max("$type", "$place") <> 'user_del'
    )
)
"""

# The value itself breaks a tie between rows of one task, so that their order does not matter.
START = """
max(CASE
    WHEN "$type" = 'user_set' AND {column} IS NOT NULL THEN {{'place': "$place", 'value': {column}}}
    WHEN "$type" = 'user_del' OR ("$type" = 'user_unset' AND map_contains("$properties", {unset}))
        THEN {{'place': "$place", 'value': NULL}}
END) AS {start}"""

AMENDMENTS = """
[
    {{'type': "$each".type, 'value': {value}}} FOR "$each" IN "$amendments"
    IF "$each".place > coalesce({start}.place, '') AND "$each".type IN {types} AND {value} IS NOT NULL
] AS {later}"""

# `user_setOnce` counts only while there is no value, and so only as the first amendment.
FIRST = "coalesce({start}.value, CASE WHEN {later}[1].type = 'user_setOnce' THEN {later}[1].value END)"
ADDED = """["$each".value FOR "$each" IN {amendments} IF "$each".type <> 'user_setOnce']"""
# `user_uniq_append` removes repeats from the whole list, so the last of them does that for all before it.
LAST_UNIQUE = """coalesce(list_max([if("$each".type = 'user_uniq_append', "$n", 0) FOR "$each", "$n" IN {later}]), 0)"""
WITHOUT_REPEATS = """["$item" FOR "$item", "$at" IN "$all" IF list_position("$all", "$item") = "$at"]"""

AMENDED_BY = {
    "number": "('user_setOnce', 'user_add')",
    "list": "('user_setOnce', 'user_append', 'user_uniq_append')",
}


def value_in(properties: str, name: str, known: Property) -> str:
    """The property's value in a map such as `ta_records.properties`."""

    def text(value_type: str) -> str:
        return f"{properties}[{quote_text(f'{value_type}:{name}')}]"

    match known.type:
        case "text":
            return f"coalesce({text('text')}, {text('time')})"
        case "list":
            return f"json_extract_string({text('list')}, '$[*]')"
        case "object":
            return f"try_cast(coalesce({text('object')}, if({text('list')} = '[]', '[]', NULL)) AS JSON)"
    return f"try_cast({text(known.type)} AS {SQL_TYPES[known.type]})"


def users_query(source: str, properties: Mapping[str, Property], live: bool) -> str:
    """One row for each user that is not deleted. `source` has a row for each record, with a column a property.

    The SQL for amendments is slow to bind, so a property that has had none gets it only in a `live` view.
    """
    starts = amendments = results = ""
    for name, known in properties.items():
        column, start, later = map(quote_name, (name, f"$start {name}", f"$later {name}"))
        starts += "," + START.format(column=column, start=start, unset=quote_text(f"unset:{name}"))
        if not (live or known.is_amended):
            results += f",\n{start}.value AS {column}"
            continue
        value, types = value_in('"$each".properties', name, known), AMENDED_BY.get(known.type, "('user_setOnce')")
        amendments += "," + AMENDMENTS.format(value=value, start=start, types=types, later=later)
        results += f",\n{_amended(known.type, FIRST.format(start=start, later=later), later)} AS {column}"
    return USERS.format(source=source, starts=starts, amendments=amendments, results=results)


def _amended(value_type: str, first: str, later: str) -> str:
    if value_type == "number":
        return f"list_sum(list_prepend({first}, {ADDED.format(amendments=later)}))"
    if value_type != "list":
        return first
    last = LAST_UNIQUE.format(later=later)
    head, tail = (f"flatten({ADDED.format(amendments=f'{later}[{part}]')})" for part in (f":{last}", f"{last} + 1:"))
    head = f"list_concat({first}, {head})"
    # A list of one binds a name, so that the list is not made again for each of its items.
    unique = f'[{WITHOUT_REPEATS} FOR "$all" IN [{head}]][1]'
    return f"CASE WHEN len({later}) > 0 THEN list_concat(if({last} > 0, {unique}, {head}), {tail}) ELSE {first} END"
