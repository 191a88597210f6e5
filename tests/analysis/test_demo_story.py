"""The demo's logs fit each other, and one banner wins."""

from fr_assets.pipelines.fundraising.samples import story
from tests.analysis.files import documented_queries


def test_the_story(demo):
    assert "landing_event_logs 2025-12-01 03:45" in demo.cli("status").stdout

    no_difference, control, winner = demo.rows(
        "SELECT sum(impressions), sum(gifts) FROM banner_performance_daily "
        "WHERE campaign = 'C2526_en6C_dsk_FR' GROUP BY banner ORDER BY banner"
    )
    assert max(abs(each[0] / control[0] - 1) for each in (no_difference, winner)) < 0.02
    assert winner[1] > 1.5 * control[1]
    assert abs(no_difference[1] / control[1] - 1) < 0.05

    def total(query, database="lake"):
        return demo.rows(f"SELECT {query}", database)[0][0]

    assert total("sum(impressions) FROM banner_performance_daily") == total(
        "SUM(count) FROM bannerimpressions", "pgehres"
    )
    assert total("sum(first_in_email::INT) FROM email_link_clicks") == total(
        "COUNT(*) FROM donatewiki_unique", "pgehres"
    )
    assert total("sum(gifts) FROM banner_outcomes") == total("count(total_amount) FROM donations WHERE banner ^@ 'B'")
    assert 0 < total("max(reach) FROM banner_reach_daily") < 1
    assert all(demo.rows(each.query, each.database) for each in story.SHOWCASES)
    assert all(map(demo.rows, documented_queries()))
