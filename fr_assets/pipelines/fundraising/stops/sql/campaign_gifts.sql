SELECT min(campaign) AS name, list(date_diff('minute', $start, slot) // 15) AS places, list(gifts) AS gifts
FROM campaign_slots
WHERE gifts > 0
GROUP BY lower(campaign)
