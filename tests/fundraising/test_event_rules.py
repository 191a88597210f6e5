"""What comes of each kind of banner and landing event."""

from datetime import UTC, date, datetime, timedelta

import pytest

from tests.events import DETAILS, KEPT_DETAILS, ORDINARY_TEXTS, banner, banner_file, landing, landing_file
from tests.fundraising.helpers import Ignored, Judged, Loader
from tests.site import problems

AT = datetime(2025, 12, 2, 0, 1, 2)
NOW = datetime.now(UTC)
CRAWLER = {"http": {"request_headers": {"user-agent": "Mozilla/5.0 (compatible; Googlebot/2.1)"}}}

BANNERS = {
    "plain": (banner(), {"event_time": AT, "banner": "B1", "shown": True, "file_weight": 10, "feed": "event"}),
    "fraction": (banner("2025-12-02T00:01:02.250Z"), {"event_time": AT.replace(microsecond=250_000)}),
    "offset": (banner("2025-12-01T19:01:02-05:00"), {"event_time": AT, "day": date(2025, 12, 2)}),
    "no zone": (banner("2025-12-02T00:01:02"), {"event_time": AT}),
    "compact time": (banner("20251202T000102Z"), {"event_time": AT}),
    "meta.dt": (banner(None, {"meta": {"dt": "2025-12-02T00:01:02.000Z"}}), {"event_time": AT}),
    "dt before meta.dt": (banner(capsule={"meta": {"dt": "2025-12-03T00:00:00Z"}}), {"event_time": AT}),
    "no time": (banner(None), "dt is missing"),
    "dash for a time": (banner("-"), "dt is missing"),
    "impossible time": (banner("2025-02-30T00:00:00Z"), "dt is missing"),
    "too early": (banner("2010-12-31T23:59:59Z"), "dt is before 2011-01-01"),
    "first day": (banner("2011-01-01T00:00:00Z"), {"day": date(2011, 1, 1)}),
    "clock a little ahead": (banner((NOW + timedelta(hours=20)).isoformat()), {"banner": "B1"}),
    "too late": (banner((NOW + timedelta(hours=28)).isoformat()), "dt is over a day"),
    "not JSON": ("{oops", "not a JSON object"),
    "array": ("[1]", "not a JSON object"),
    "NaN": ("NaN", "not a JSON object"),
    "object for text": (banner(campaign={"a": 1}), "event.campaign is an object"),
    "array for text": (banner(banner=["B1"]), "event.banner is an object or array"),
    "number for text": (banner(campaign=2025, statusCode=6), {"campaign": "2025", "shown": True}),
    "banner pattern": (banner(banner="B 1"), "banner does not match"),
    "matched whole": (banner(banner="B1\n"), "banner does not match"),
    "control code": (banner(campaign="a\x1b[2J"), "campaign does not match"),
    "damaged bytes": (banner(campaign="M\ufffdrz"), "campaign does not match"),
    **{f"campaign {text!r}": (banner(campaign=text), {"campaign": text}) for text in ORDINARY_TEXTS},
    "details": (banner(**DETAILS), KEPT_DETAILS),
    "no details": (
        banner(),
        {"test_identifiers": "", "banner_count": None, "uses_legacy": None, "campaigns_tried": ""},
    ),
    "odd details": (
        banner(banner_count="many", testIdentifiers="t" * 300, alterFunctionMissing={}, campaignStatuses="[1, 2]"),
        {"banner_count": None, "test_identifiers": "t" * 255, "alter_function_missing": None, "shown": True},
    ),
    "db pattern": (banner(db="EnWiki"), "db does not match"),
    "project pattern": (banner(project="Wiki pedia"), "project does not match"),
    "language pattern": (banner(uselang="en gb"), "uselang does not match"),
    "country pattern": (banner(country="USA"), "country does not match"),
    **{code: (banner(uselang=code), {"language": code}) for code in ("pt-br", "nb", "zh-Hans", "nan-latn-pehoeji")},
    "no db": (banner(db=None), "db is missing"),
    "no uselang": (banner(uselang=""), "uselang is missing"),
    "project is db": (banner(project="wiktionary", db="enwiktionary"), {"project": "enwiktionary"}),
    "overlong": (banner(banner="B" * 300, campaign="ä" * 300), {"banner": "B" * 255, "campaign": "ä" * 255}),
    "null fields": (banner(country=None, campaign=None, banner=None), {"country": "XX", "campaign": "", "banner": ""}),
    "empty country": (banner(country=""), {"country": "XX"}),
    "small country": (banner(country="de"), {"country": "DE"}),
    "not shown": (banner(statusCode="2.10", reason="close"), {"shown": False, "status_code": "2.10"}),
    "no status": (banner(statusCode=None), {"shown": False}),
    "unused rate": (banner(impressionEventSampleRate="Infinity"), {"client_rate": None, "shown": True}),
    "fallback": (
        banner(campaignStatuses='[{"campaign": "C0", "statusCode": "2"}, {"campaign": "C1", "statusCode": "6"}]'),
        {"first_campaign": "C0", "first_status_code": "2", "campaign": "C1"},
    ),
    "bot": (banner(capsule={"userAgent": {"is_bot": True}}), Ignored("bot")),
    "bot by header": (banner(capsule=CRAWLER), Ignored("bot")),
    "flag before header": (banner(capsule=CRAWLER | {"userAgent": {"is_bot": False}}), {"shown": True}),
    "invalid, with an id": (banner(db="", capsule={"uuid": "a"}), "db is missing"),
    "first of an id": (banner(capsule={"uuid": "a"}), {"shown": True}),
    "same uuid": (banner(capsule={"uuid": "a"}), Ignored("duplicate")),
    "same meta.id": (banner(capsule={"meta": {"id": "a"}}), Ignored("duplicate")),
}

PARTS = {"template": "T", "appeal_template": "AT", "appeal": "Appeal-A", "form_template": "a-b-FT"}
TEXTS = "landingpage utm_source utm_campaign utm_medium utm_key contact_id link_id form_countryspecific".split()
LANDINGS = {
    "defaults": (landing(), {"language": "en", "country": "XX", "utm_source": "", "project": "donatewiki"}),
    "empty language": (landing(language="", country="fr"), {"language": "en", "country": "FR"}),
    "no page": (landing(landingpage=""), "landingpage is missing"),
    "subpage": (landing(landingpage="Thank_You/ja"), {"landingpage": "Thank_You"}),
    "two subpages": (landing(landingpage="Thank_You/ja/JP"), {"landingpage": "Thank_You"}),
    "three subpages": (landing(landingpage="A/B/ja/JP"), {"landingpage": "A/B"}),
    "parts": (
        landing(landingpage="Special:LandingPage", form_countryspecific="Form-FC", **PARTS),
        {"landingpage": "T~AT~A~FT~FC"},
    ),
    "absent parts": (
        landing(landingpage="Special:LandingPage", appeal="X", template=""),
        {"landingpage": "default~default~X~default~default"},
    ),
    "parts of another page": (landing(**PARTS), {"landingpage": "Thank_You"}),
    "joined key": (landing(utm_key="vw_1~vh_2", contact_id=12), {"utm_key": "vw_1~vh_2", "contact_id": "12"}),
    "overlong": (landing(utm_key="k" * 200, link_id="l" * 200), {"utm_key": "k" * 128, "link_id": "l" * 128}),
    **{f"bad {name}": (landing(**{name: "a\0b"}), f"{name} does not match") for name in (*TEXTS, *PARTS, "language")},
    **{f"ordinary {name}": (landing(**{name: "a=b,c's"}), {name: "a=b,c's"}) for name in TEXTS[:-1]},
    "other wiki": (landing(capsule={"wiki": "foundationwiki"}), Ignored("not on donatewiki")),
    "no wiki": (landing(capsule={"wiki": None}), Ignored("not on donatewiki")),
    "meta.domain": (landing(capsule={"wiki": None, "meta": {"domain": "donate.wikimedia.org"}}), {"event_time": AT}),
    "bot": (landing(capsule=CRAWLER), Ignored("bot")),
}


@pytest.fixture(scope="module")
def banners(tmp_path_factory):
    return Judged(Loader(tmp_path_factory.mktemp("home")), banner_file(), "banner_events", BANNERS)


@pytest.fixture(scope="module")
def landings(tmp_path_factory):
    return Judged(Loader(tmp_path_factory.mktemp("home")), landing_file(), "landing_events", LANDINGS)


@pytest.mark.parametrize("case", BANNERS)
def test_banner_event(banners, case):
    banners.check(case)


@pytest.mark.parametrize("case", LANDINGS)
def test_landing_event(landings, case):
    landings.check(case)


def test_a_banner_that_was_not_shown_is_kept_but_counts_as_ignored(banners):
    assert banners.record.ignored["banner not shown"] == 2


def test_dividing_by_the_client_rate(tmp_path):
    site = Loader(tmp_path, fundraising={"divide_by_client_rate": True})
    rates = [0.01, 1, None, 0, 1.5, -1, "Infinity", "NaN"]
    site.put(banner_file(), [banner(impressionEventSampleRate=rate) for rate in rates])
    site.run()
    assert site.cells() == [("B1", 1000 + 10 + 10)]
    assert site.rows("SELECT count(*) FROM rejected_lines WHERE reason LIKE 'impressionEventSampleRate%'") == [(5,)]


def test_an_id_counts_once_in_each_file_and_a_sparse_field_may_come_late(tmp_path):
    site = Loader(tmp_path)
    site.put(landing_file(), [landing(capsule={"uuid": "a"}), *[landing()] * 3000, landing(contact_id="7")])
    site.put(landing_file("20251202-003000"), [landing(capsule={"uuid": "a"})])
    assert [each.consumed for each in site.run().loaded] == [3002, 1]
    assert site.clicks() == [("7", "")]


def test_unusable_names_are_refused_with_the_expected_form(tmp_path):
    site = Loader(tmp_path)
    for name in ("centralnotice-impressions-sampled10.log", banner_file(percent=0), banner_file(percent=101)):
        site.put(name, [banner()])
    report = site.run()
    assert not report.loaded
    refusals = problems(report)["no_file_refused"]
    assert "expected a name like centralnotice-impressions-sampled10-20251202-001500.log" in refusals
    assert refusals.count("must be from 1 to 100") == 2
