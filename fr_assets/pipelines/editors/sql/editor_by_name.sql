-- Only an editor's latest name counts. If two have it, it has passed to the one who was seen with it last.
SELECT user_central_id
FROM editor_names
WHERE user_central_id IN (SELECT user_central_id FROM editor_names WHERE user_name IN ($as_typed, $capitalized))
QUALIFY row_number() OVER (PARTITION BY user_central_id ORDER BY named_at DESC, dt DESC) = 1
    AND user_name IN ($as_typed, $capitalized)
ORDER BY named_at DESC, user_central_id DESC
LIMIT 1
