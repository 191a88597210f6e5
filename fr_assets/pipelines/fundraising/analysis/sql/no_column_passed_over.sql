SELECT format(
    '{} has {}, which is not read and may change what its rows mean: export only the rows that count, with '
    || 'total_amount in whole units, or list the column in `donations_ignored_columns` under [analysis]',
    filename, string_agg(DISTINCT heading, ' and ' ORDER BY heading)
)
FROM (SELECT filename, unnest(string_split(unread_columns, ', ')) AS heading FROM donation_rows)
GROUP BY filename
ORDER BY filename
