SELECT format(
    'These are not read, and may change what the rows of {} mean: {}. Put what matters into the columns that '
    || 'docs/donations.md lists, and name the rest in `donations_ignored_columns` under [analysis]',
    min(filename) || if(count(DISTINCT filename) > 1, format(' and {:,} more', count(DISTINCT filename) - 1), ''),
    string_agg(DISTINCT heading, ', ' ORDER BY heading)
)
FROM (
    SELECT filename, unnest(string_split(unread_columns, ', ')) AS heading
    FROM (SELECT DISTINCT filename, unread_columns FROM donation_rows)
)
HAVING count(*) > 0
