"""Valid banner and landing events with as few fields as can be, and the names of their files."""

ORDINARY_TEXTS = [
    "Editors' week", "Wiki Loves Earth, 2025", "Vote!", "Spring \N{EN DASH} North", "a=b,c", 'The "big" one; #2?',
    "C:\\new\\", "\\N", "NULL", "100%s [x] {y} *", "Thanks 🎉", "</td><b>bold</b>",
    "März 年_-.@$%+&|()/:~", "tab\tand\nbreak",
]  # fmt: skip
# CentralNotice's further parameters, and the columns that they give.
DETAILS = {
    "campaignCategory": "fundraising", "bannerCategory": "thanks", "testIdentifiers": "t1,t2", "project": "wikipedia",
    "result": "show", "banner_count": 3, "requestedBanner": "B9", "errorMsg": "Not found",
    "campaignStatuses": '[{"campaign": "C0", "statusCode": "2.1"}, {"campaign": "C1", "statusCode": "6"}]',
    "campaignCategoryUsesLegacy": True, "bannersNotGuaranteedToDisplay": False, "alterFunctionMissing": True,
}  # fmt: skip
KEPT_DETAILS = {
    "campaign_category": "fundraising", "banner_category": "thanks", "test_identifiers": "t1,t2",
    "project_family": "wikipedia", "result": "show", "banner_count": 3, "requested_banner": "B9",
    "error_message": "Not found", "campaigns_tried": "C0 (2.1), C1 (6)",
    "uses_legacy": True, "not_guaranteed": False, "alter_function_missing": True,
}  # fmt: skip


def banner_file(stamp="20251202-001500", percent=10):
    return f"centralnotice-impressions-sampled{percent}-{stamp}.log"


def landing_file(stamp="20251202-001500"):
    return f"landingpage-impressions.{stamp}.json.log"


def banner(dt="2025-12-02T00:01:02Z", capsule=None, **fields):
    event = {"banner": "B1", "campaign": "C1", "db": "enwiki", "uselang": "en", "country": "US", "statusCode": "6"}
    return {"dt": dt, "event": event | fields, **(capsule or {})}


def landing(dt="2025-12-02T00:01:02Z", capsule=None, **fields):
    return {"dt": dt, "wiki": "donatewiki", "event": {"landingpage": "Thank_You"} | fields, **(capsule or {})}
