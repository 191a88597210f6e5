SELECT user_name FROM editor_names WHERE user_central_id = $editor ORDER BY named_at DESC, dt DESC LIMIT 1
