"""The lines of each kind of file, with as few fields as can be."""

from itertools import count

_revisions = count(1)

# Positions from 1, as Wikimedia documents each layout.
HISTORY_FIELDS = {
    "wiki": (1, 1),
    "entity": (2, 3),
    "kind": (3, 4),
    "time": (4, 5),
    "editor": (7, 8),
    "bot_by": (14, 15),
    "temporary": (20, 21),
    "permanent": (21, 22),
    "page": (27, 29),
    "namespace": (30, 32),
    "content": (31, 33),
    "revision": (59, 61),
    "name": (9, 10),
    "title": (29, 31),
    "namespace_now": (32, 34),
    "page_deleted": (35, 37),
    "hidden_parts": (62, 64),
    "suppressed": (63, 65),
}
HOURLY_HEADER = "project,page_title,agent_type,view_count,page_id,year,month,day,hour"


def edit(day, editor=1, page=10, wiki="enwiki", revision=None, kind="edit", namespace=0, domain=None, **account):
    return {
        "page_change_kind": kind,
        "wiki_id": wiki,
        "meta": {"domain": domain},
        "page": {"page_id": page, "namespace_id": namespace},
        "performer": {"user_central_id": 999},
        "revision": {
            "rev_id": revision or 10**10 + next(_revisions),
            "rev_dt": f"{day}T12:00:00Z",
            "editor": {"user_central_id": editor, **account},
        },
    }


def titled(event, title):
    return event | {"page": event["page"] | {"page_title": title}}


def visibility(event, time, visible, kind="visibility_change"):
    """A later event about the revision that `event` made. It names the editor only while they are visible."""
    revision = {name: value for name, value in event["revision"].items() if visible or name != "editor"}
    return event | {"page_change_kind": kind, "dt": f"{time}Z", "revision": revision | {"is_editor_visible": visible}}


def suppression(event, time):
    """The deletion with suppression of the page whose latest revision `event` made."""
    deletion = visibility(event, time, False, "delete") | {"prior_state": {"revision": {"is_editor_visible": True}}}
    return {name: value for name, value in deletion.items() if name != "performer"}


def history(day, width=78, **values):
    values = {
        **{"wiki": "enwiki", "entity": "revision", "kind": "create", "time": f"{day} 23:59:59.0", "editor": 1},
        **{"temporary": "false", "permanent": "true", "page": 10, "namespace": 0, "revision": next(_revisions)},
        **values,
    }
    fields = [""] * width
    for name, value in values.items():
        fields[HISTORY_FIELDS[name][width == 78] - 1] = str(value)
    return "\t".join(fields)


def viewed(page, views, project="en.wikipedia", title="Title", access="desktop"):
    return f"{project} {title} {page} {access} {views} A{views}"


def dump_file(day):
    return f"pageviews-{day.replace('-', '')}-user.bz2"


def hourly(day, page, views, agent="user", hour=0):
    year, month, day = map(int, day.split("-"))
    return f'en.wikipedia,"Title,_with_""quotes""",{agent},{views},{page},{year},{month},{day},{hour}'
