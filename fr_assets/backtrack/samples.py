"""The demo's task."""

import json
from pathlib import Path

from fr_assets.pipeline import Showcase
from fr_assets.settings import TASKS_FOLDER

QUERY = """\
WITH shown AS (
    SELECT campaign, banner, sum(file_weight) AS impressions FROM banner_events
    WHERE day = DATE '@[{yyyy-MM-dd}]' AND shown GROUP BY 1, 2
), landed AS (
    SELECT utm_campaign AS campaign, utm_source AS banner, count(*) AS landing_views FROM landing_events
    WHERE day = DATE '@[{yyyy-MM-dd}]' GROUP BY 1, 2
)
SELECT 'system' AS "#account_id", 'banner_day' AS "#event_name", '@[{yyyy-MM-dd}] 00:00:00' AS "#time",
    campaign, banner, impressions, coalesce(landing_views, 0) AS landing_views,
    round(1000 * coalesce(landing_views, 0) / impressions, 1) AS views_per_thousand
FROM shown LEFT JOIN landed USING (campaign, banner)"""

TASK = {
    "appid": "fundraising",
    "type": "event",
    "event_desc": {"banner_day": "A banner's day"},
    "property_desc": {
        "impressions": "Impressions, scaled up by the sample rate",
        "landing_views": "Landing page views that the banner led to",
        "views_per_thousand": "Landing page views for 1,000 impressions",
    },
    "sql": QUERY,
}

SHOWCASES = [
    Showcase(
        f"Events written by the task {TASKS_FOLDER}/banner_days.json",
        'SELECT "$part_date" AS day, banner, impressions::BIGINT AS impressions, views_per_thousand FROM v_event_0 '
        "ORDER BY day DESC, impressions DESC, banner LIMIT 5",
    )
]


def write_samples(folder: Path) -> None:
    (folder / TASKS_FOLDER).mkdir(parents=True, exist_ok=True)
    (folder / TASKS_FOLDER / "banner_days.json").write_text(json.dumps(TASK, indent=2) + "\n", encoding="utf-8")
