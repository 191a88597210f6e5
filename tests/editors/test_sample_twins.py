"""Made-up events, dumps and wikis with the oddities of Wikimedia's own, for where those cannot be had."""

import json
from datetime import date

import pytest

from tests.site import Site

DAY = date(2025, 5, 6)


def account(central_id, is_bot=False):
    """Its local id is another number than its central one."""
    return {"user_id": central_id + 500, "user_central_id": central_id, "groups": ["*"], "is_bot": is_bot}


def change(kind, wiki, domain, page, revision, editor, namespace=0, is_content=True, **more):
    """An earlier revision and the time of the event come along, and must not be taken for the edit's."""
    earlier = {"rev_id": revision - 1, "rev_dt": "2024-01-01T00:00:00Z", "editor": account(99, is_bot=True)}
    event = {
        "changelog_kind": {"create": "insert", "delete": "delete"}.get(kind, "update"),
        "page_change_kind": kind,
        "dt": "2025-05-07T00:00:01Z",
        "wiki_id": wiki,
        "prior_state": {"page": {"page_title": "Âlde_namme"}, "revision": earlier},
        **more,
        "page": {"page_id": page, "page_title": "Ljip,_één:_a/b", "namespace_id": namespace},
        "performer": account(editor),
        "revision": {"rev_id": revision, "rev_dt": "2025-05-06T23:59:59Z", "editor": account(editor)},
        "$schema": "/mediawiki/page/change/1.9.0",
        "meta": {"domain": domain, "dt": "2025-05-07T00:00:02.345Z", "key": {"wiki_id": wiki, "page_id": page}},
    }
    event["page"]["namespace_is_content"] = is_content
    return json.dumps(event, ensure_ascii=False, separators=(",", ":"))


def old_history_row():
    comment = r"/* Ljip */ [[A|b]], | kleur \t= grien\n| → swart"
    return "\t".join(["fywiki", "revision", "create", "2003-04-05 06:07:08.0", comment, "12", *[""] * 64])


FY = ("fywiki", "fy.wikipedia.org")
FILES = {
    "page_change.jsonl": [
        # Revision ids that do not fit into 32 bits with a sign.
        change("edit", "ploverwiki", "www.plover.org", 11, 3_000_000_001, editor=1),
        change("edit", "ploverwiki", "www.plover.org", 11, 3_000_000_002, editor=1),
        change("create", "heronwiki", None, 12, 50, editor=2, namespace=14, is_content=False),
        change("move", *FY, 13, 60, editor=3, created_redirect_page={"page_id": 14, "namespace_id": 0}),
        change("edit", "ternswiki", None, 15, 70, editor=4, namespace=104),
        change("delete", *FY, 16, 80, editor=5),
    ],
    "wikis.tsv": [
        "database_code\tdomain_name\tdatabase_group\tmobile_domain_name\tlanguage_name\tstatus\tvisibility",
        "heronwiki\twaders.wikimedia.org\theron\twaders.wikimedia.org\tFrysk (âlde stavering)\tclosed\tpublic",
        "ternswiki\tterns.org\tterns\tm.terns.org\tK'ailu, Southern\topen\tpublic",
        "panel_fywiki\tpanel-fy.wikipedia.org\tpanel-fy\tpanel-fy.m.wikipedia.org\tFrysk\topen\tprivate",
    ],
    "pageviews-20250506-user": [
        "fy.wikipedia Ljip_(fûgel) 13 desktop 30 A12B9X9",
        "fy.wikipedia Ljip_(fûgel) 13 mobile-web 4 C1D3",
        "fy.wikipedia Ljip_(fûgel) null mobile-app 500 E500",
        # One title with two ids, and one id under two titles, as a move leaves them.
        "fy.wikipedia Ljip_3/4 13 desktop 2 F1W1",
        "fy.wikipedia Ljip_3/4 14 desktop 700 G700",
        r"""fy.wikipedia "\"Ljip\"_'t_fûgeltsje" 13 desktop 1 H1""",
        "plover P77 11 desktop 6 I6",
        "waders.wikimedia Category%3AWaders 12 desktop 8 J8",
        "terns Sterns 15 mobile-web 9 K9",
    ],
}
REFUSED = {
    # Days past the 26th are signs, and the first line does not give the dump away.
    "pageviews-20250507-user": (
        ["fy.wikipedia ? 13 desktop 2 A1B1", r"fy.wikipedia ?? 13 desktop 7 Y1Z1[1\2]1_1"],
        "monthly dump",
    ),
    "pageviews-20130101-user": (["fy.wikiquote File%3ALjip.svg desktop 2 B1X1"], "no page ids"),
    "2023-03.fywiki.all-time.tsv": ([old_history_row()], "70 columns"),
}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("twins"))
    for name, lines in (FILES | {name: lines for name, (lines, _) in REFUSED.items()}).items():
        site.put(name, lines)
    site.run()
    return site


def test_every_line_and_file_has_its_outcome(loaded):
    status = loaded.status()
    files = {each["filename"]: (each["consumed"], each["ignored_reasons"], each["invalid"]) for each in status["files"]}
    assert files == {
        "page_change.jsonl": (5, {"not an edit": 1}, 0),
        "wikis.tsv": (3, {"header": 1}, 0),
        "pageviews-20250506-user": (8, {"no page id": 1}, 0),
    }
    causes = {each["path"]: each["cause"] for each in status["refused"]}
    for name, (_, cause) in REFUSED.items():
        assert cause in causes[str(loaded.inbox / name)]


def test_an_edit_is_its_own_revisions_and_no_neighbours(loaded):
    assert loaded.rows(
        "SELECT day, user_central_id, page_id, is_content_page, is_bot, edit_count "
        "FROM edit_per_editor_per_page_daily ORDER BY ALL"
    ) == [
        (DAY, 1, 11, True, False, 2),
        (DAY, 2, 12, False, False, 1),
        (DAY, 3, 13, True, False, 1),
        (DAY, 4, 15, True, False, 1),
    ]


def test_views_reach_their_page_by_id_on_wikis_with_irregular_names(loaded):
    assert loaded.rows("SELECT user_central_id, wiki_id, view_count FROM pageviews_per_editor_per_page ORDER BY 1") == [
        (1, "ploverwiki", 6),
        (2, "heronwiki", 8),
        (3, "fywiki", 30 + 4 + 2 + 1),
        (4, "ternswiki", 9),
    ]
