"""Valid banner and landing events with as few fields as can be, and the names of their files."""


def banner_file(stamp="20251202-001500", percent=10):
    return f"centralnotice-impressions-sampled{percent}-{stamp}.log"


def landing_file(stamp="20251202-001500"):
    return f"landingpage-impressions.{stamp}.json.log"


def banner(dt="2025-12-02T00:01:02Z", capsule=None, **fields):
    event = {"banner": "B1", "campaign": "C1", "db": "enwiki", "uselang": "en", "country": "US", "statusCode": "6"}
    return {"dt": dt, "event": event | fields, **(capsule or {})}


def landing(dt="2025-12-02T00:01:02Z", capsule=None, **fields):
    return {"dt": dt, "wiki": "donatewiki", "event": {"landingpage": "Thank_You"} | fields, **(capsule or {})}
