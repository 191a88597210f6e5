SELECT day, site, country,
    sum(CASE WHEN is_view AND crawler IS NULL THEN sample_rate ELSE 0 END) AS views,
    sum(CASE WHEN is_view AND crawler IS NOT NULL THEN sample_rate ELSE 0 END) AS bot_views,
    sum(CASE WHEN is_view AND crawler IS NULL AND access = 'mobile' THEN sample_rate ELSE 0 END) AS mobile_views,
    sum(CASE WHEN is_save THEN sample_rate ELSE 0 END) AS saves,
    sum(sample_rate) AS requests,
    -- No reply has a terabyte, and a few wrong lines would overflow the sum.
    sum(CASE WHEN bytes BETWEEN 0 AND 1000000000000 THEN bytes * sample_rate ELSE 0 END) AS bytes
FROM requests
WHERE site IS NOT NULL AND NOT from_edits_log
GROUP BY day, site, country
