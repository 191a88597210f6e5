"""A home of varied banner events, and the same events as plain values for the tests' own sums."""

import random
from datetime import datetime, timedelta
from functools import cache

from tests.events import banner, banner_file
from tests.site import Site

FIRST, NEWEST = datetime(2025, 11, 24), datetime(2025, 12, 3, 11, 59)
NO_EVENTS_ON = "2025-11-27"
ODD_NAME = 'Editors\' week, "<b>new</b>" \\ $most {rows} 🎉'
COLOURS = {"b1": "blue", "b2": "blue", "b3": "dark, red"}
NONE = "(none)"


@cache
def events():
    """Each is a line, and its time, weight and dimensions as the page should give them."""
    rng, found = random.Random("explore"), []
    minutes = (NEWEST - FIRST) // timedelta(minutes=1)
    for number in range(3000):
        at = FIRST + timedelta(minutes=rng.randrange(minutes)) if number else NEWEST
        name, rate = rng.choice(["B1", "B1", "b1", "B2", "B3", "B4", None, None]), rng.choice([1, 1, 0.5, 0.03])
        fields = {
            "campaign": rng.choice(["C1", "C1", "C2", ODD_NAME, "=1+1"]),
            "country": rng.choice(["US", "US", "US", "GB", "GB", "DE", "FR", "IT", "JP", "NL"]),
            "region": rng.choice(["CA", "NY", None]),
            "bucket": rng.choice([0, 1, None]),
            "anonymous": rng.choice([True, False, None]),
            "testIdentifiers": rng.choice(["t1", "t1,t2", None]),
            "banner_count": rng.choice([1, 2, 10, None]),
        }
        values = {key: NONE if value is None else str(value) for key, value in fields.items()} | {
            "banner": name or NONE,
            "banner.colour": COLOURS.get((name or "").lower(), NONE),
            "logged_in": {True: "no", False: "yes", None: NONE}[fields["anonymous"]],
            "test_identifiers": fields["testIdentifiers"] or NONE,
        }
        status = "6" if name else "2.1"
        line = banner(f"{at:%FT%R}:30Z", banner=name, statusCode=status, impressionEventSampleRate=rate, **fields)
        if f"{at:%F}" != NO_EVENTS_ON:
            found.append((line, values | {"at": at, "weight": 10 / rate, "shown": bool(name)}))
    return found


def activity_site(folder):
    site = Site(folder)
    site.put(banner_file("20251203-120000"), [line for line, _ in events()])
    site.put("banners.csv", ["Banner;Colour", *(f"{name.upper()};{colour}" for name, colour in COLOURS.items())])
    site.run(selection=frozenset({"banner_events", "banner_slices_hourly", *ACTIVITY, *ATTRIBUTES}))
    return site


ACTIVITY = ("banner_activity", "banner_activity_hourly", "banner_activity_daily")
ATTRIBUTES = ("banner_attribute_rows", "banner_attributes")
