SELECT DISTINCT day, lower(campaign) AS campaign, lower(banner) AS banner FROM banner_counts_hourly WHERE impressions > 0
