"""What the page `/editor` looks up in the lake: wikis' domains and, if `editors.names` is on, names and titles."""

import unicodedata
from collections.abc import Collection

from fr_assets.resources.errors import UsageError
from fr_assets.resources.sql import sql_beside
from fr_assets.web.page import View
from fr_assets.web.reader import Row, Span

sql = sql_beside(__file__)
EDITOR_BY_NAME, NAME_OF_EDITOR, TITLES = map(sql, ("editor_by_name", "name_of_editor", "titles_of_pages"))


def domains(view: View) -> dict[str, str | None]:
    return {row["wiki_id"]: row["domain"] for row in view.reader.rows("SELECT wiki_id, domain FROM wiki_domains")}


def editor_by_name(view: View, text: str) -> int:
    """As in MediaWiki, underscores are spaces, and only the first letter may be in either case."""
    name = " ".join(unicodedata.normalize("NFC", text).replace("_", " ").split())
    if name.lower().startswith("user:"):
        name = name.partition(":")[2].lstrip()
    # MediaWiki leaves some first letters as they are, such as ß and Georgian ones, so the name is also tried as typed.
    first = name[:1].upper()
    capitalized = first + name[1:] if len(first) == 1 else name
    if rows := _of_all_time(view, EDITOR_BY_NAME.text, as_typed=name, capitalized=capitalized):
        return int(rows[0]["user_central_id"])
    raise UsageError(f"No editor named “{text}” is known here. Capitals matter, except in the first letter.")


def name_of(view: View, editor: int) -> str | None:
    return next((row["user_name"] for row in _of_all_time(view, NAME_OF_EDITOR.text, editor=editor)), None)


def titles(view: View, page_ids: Collection[int]) -> dict[tuple[str, int], str]:
    """By wiki and page id."""
    rows = _of_all_time(view, TITLES.text, pages=list(page_ids)) if page_ids else []
    return {(row["wiki_id"], row["page_id"]): row["page_title"] for row in rows}


def _of_all_time(view: View, query: str, **parameters: object) -> list[Row]:
    with view.reader.during(Span()):
        return view.reader.rows(query, parameters)
