SELECT max(hour) AS time FROM banner_performance_hourly
UNION ALL
-- Page views without a banner are only here.
SELECT max(slot) FROM campaign_slots
