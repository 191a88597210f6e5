"""Which domain is taken for a wiki's own, and when that is in doubt."""

import csv
import re

from tests.editors.files import dump_file, edit, viewed
from tests.editors.test_corrections import stored
from tests.site import real_logs

DAY = "2025-12-01"


def test_a_stray_domain_takes_no_views_even_if_it_comes_first_and_alone(site):
    site.put("page_change-0.jsonl", [edit("2025-11-01", 7, wiki="dewiki", domain="auth.wikimedia.org")])
    site.put(dump_file("2025-12-02"), [viewed(10, 10, "de.wikipedia")])
    site.run()
    assert stored(site, 7)[1] == {"12-02": 10}
    domains = ["de.wikipedia.org"] * 9 + ["auth.wikimedia.org"]
    site.put("page_change-1.jsonl", [edit(DAY, 7, wiki="dewiki", domain=domain) for domain in domains])
    site.run()
    assert stored(site, 7)[1] == {"12-02": 10}
    assert site.problems() == {}


# Each wiki's edits by their domain, the earliest first; its project; and the domain that it is in doubt about.
WIKIS = {
    "dewiki": ({"aa.example.org": 1, "de.wikipedia.org": 9}, "de.wikipedia", None),
    "frwiki": ({"fr.m.wikipedia.org": 3, "fr.wikipedia.org": 1}, "fr.wikipedia", "fr.m.wikipedia.org"),
    "eswiki": ({"other.example.org": 1, None: 3}, "es.wikipedia", "other.example.org"),
    "itwiki": ({"de.wikipedia.org": 20}, "it.wikipedia", "de.wikipedia.org"),
    "zh_yuewiki": ({"yue.wikipedia.org": 2}, "zh-yue.wikipedia", "yue.wikipedia.org"),
    "svwiki": ({"sv.example.org": 10}, "sv.example", "sv.wikipedia.org"),
    "trwiki": ({"tr.m.wikipedia.org": 12}, "tr.wikipedia", "tr.m.wikipedia.org"),
    "nlwiki": ({"login.wikimedia.org": 12}, "nl.wikipedia", "login.wikimedia.org"),
    "ukwiki": ({"zz.example.org": 9}, "uk.wikipedia", "zz.example.org"),
    "wikidatawiki": ({"aa.wikipedia.org": 1, "c.example.org": 1, "www.wikidata.org": 1}, "wikidata", "c.example.org"),
    "incubatorwiki": ({None: 49, "pt.wikipedia.org": 1}, None, "pt.wikipedia.org"),
    "outreachwiki": ({None: 3, "www.wikidata.org": 1}, None, "www.wikidata.org"),
    "be_x_oldwiki": ({None: 1, "be-x-old.wikipedia.org": 1}, "be-tarask.wikipedia", None),
    "fdcwiki": ({None: 1}, "fdc.wikimedia", None),
    "commonswiki": ({"a.example.org": 1, "commons.wikimedia.org": 3}, "commons.wikimedia", None),
    "metawiki": ({"commons.wikimedia.org": 2, "meta.wikimedia.org": 1}, "meta.wikimedia", "commons.wikimedia.org"),
    "specieswiki": ({"b.example.org": 1, "species.wikimedia.org": 2}, "species.wikimedia", "b.example.org"),
    "loginwiki": ({"auth.wikimedia.org": 2, '"><b>': 1}, None, None),
    "afwiki": ({"af.wikipedia.org": 2}, "listed.example", None),
    "twinwiki": ({None: 1}, "listed.example", None),
    "twicewiki": ({None: 1}, "one.example", "two.example.org"),
}
LISTED = [("afwiki", "listed"), ("twinwiki", "listed"), ("twicewiki", "one")]


def test_the_evidence_of_all_months_is_weighed_and_doubt_is_a_warning(site):
    events = [
        edit(f"2025-{month:02}-01", wiki=wiki, domain=domain)
        for wiki, (counts, _, _) in WIKIS.items()
        for month, (domain, count) in enumerate(counts.items(), 1)
        for _ in range(count)
    ]
    site.put("page_change.jsonl", events)
    # A stray gains no votes by being replayed.
    for n in range(3):
        site.put(f"page_change-{n}.jsonl", [e | {"n": n} for e in events if e["meta"]["domain"] == "a.example.org"])
    site.put("wikis.csv", ["database_code,domain_name", *(f"{wiki},{name}.example.org" for wiki, name in LISTED)])
    site.put("wikis.tsv", ["database_code\tdomain_name", "twicewiki\ttwo.example.org"])
    site.run()
    found = site.rows("SELECT wiki_id, project, rival_domain FROM wiki_projects JOIN wiki_domains USING (wiki_id)")
    assert {wiki: rest for wiki, *rest in found} == {wiki: rest for wiki, (_, *rest) in WIKIS.items()}
    warning = site.problems("no_domain_in_doubt")["wiki_domains"]
    assert "eswiki gets the views of es.wikipedia.org, but may be other.example.org" in warning
    assert "incubatorwiki gets no views, but may be pt.wikipedia.org" in warning
    assert "afwiki and twinwiki each get" in warning


def test_each_of_wikimedias_wikis_gets_its_true_project_from_its_name_or_a_warning(site):
    with (real_logs("editors") / "wikis.tsv").open(encoding="utf-8") as file:
        domains = {row["database_code"]: row["domain_name"] for row in csv.DictReader(file, delimiter="\t")}
    site.put("page_change.jsonl", [edit(DAY, wiki=wiki) for wiki in domains])
    site.run()
    known = dict(site.rows("SELECT wiki_id, project FROM wiki_projects WHERE project IS NOT NULL"))
    assert known == {wiki: re.sub(r"^www\.|\.org$", "", domains[wiki]) for wiki in known}
    assert len(known) > 900
    assert site.problems("every_wiki_matched")
    site.put("page_change-2.jsonl", [edit(DAY, wiki=wiki, domain=domain) for wiki, domain in domains.items()])
    site.run()
    assert dict(site.rows("SELECT wiki_id, domain FROM wiki_domains WHERE rival_domain IS NULL")) == domains
