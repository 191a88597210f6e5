"""The demo's task."""

import json
from pathlib import Path

from fr_assets.pipeline import Showcase
from fr_assets.pipelines.backtrack.settings import TASKS_FOLDER

QUERY = """\
WITH banners AS (
    SELECT campaign, banner, sum(gifts) AS gifts, 1000e0 * sum(amount) / sum(impressions) AS amount_per_1000
    FROM banner_performance_daily WHERE day = DATE '@[{yyyy-MM-dd}]'
    GROUP BY campaign, banner HAVING sum(impressions) >= 1000
), ranked AS (
    SELECT *, row_number() OVER (PARTITION BY campaign ORDER BY amount_per_1000 DESC, banner) AS place FROM banners
)
SELECT 'system' AS "#account_id", 'leading_banner' AS "#event_name", '@[{yyyy-MM-dd}] 00:00:00' AS "#time",
    campaign, banner, gifts, round(amount_per_1000, 2) AS amount_per_1000
FROM ranked WHERE place = 1"""

TASK = {
    "appid": "fundraising",
    "type": "event",
    "event_desc": {"leading_banner": "The banner that led its campaign that day"},
    "property_desc": {"gifts": "Gifts that the banner brought", "amount_per_1000": "Money for 1,000 impressions"},
    "sql": QUERY,
}

SHOWCASES = [
    Showcase(
        "Leading banner, by a SQL task",
        "SELECT format('{} on {}', banner, \"$part_date\") FROM v_event_0 "
        'ORDER BY "$part_date" DESC, amount_per_1000 DESC LIMIT 1',
    )
]


def write_samples(folder: Path) -> None:
    (folder / TASKS_FOLDER).mkdir(parents=True, exist_ok=True)
    (folder / TASKS_FOLDER / "leading_banners.json").write_text(json.dumps(TASK, indent=2) + "\n", encoding="utf-8")
