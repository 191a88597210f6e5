SELECT user_central_id
FROM edits_per_editor
WHERE day >= $since
GROUP BY user_central_id
ORDER BY count(DISTINCT day) DESC, sum(edit_count) DESC, user_central_id
LIMIT 1
