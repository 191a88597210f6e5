SELECT CAST(date_trunc('month', day) AS DATE) AS dt, user_central_id, user_name, named_at
FROM name_reports
ANTI JOIN hidden_revisions USING (day, wiki_id, revision_id)
WHERE user_name IS NOT NULL
QUALIFY row_number() OVER (
    PARTITION BY date_trunc('month', day), user_central_id ORDER BY named_at DESC, revision_id DESC, user_name
) = 1
