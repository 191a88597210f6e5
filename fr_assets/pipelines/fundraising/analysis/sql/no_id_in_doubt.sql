SELECT format('{:,} of the payments (see {}) ', count(DISTINCT contribution_id), min(format('{} line {}', filename, line_number)))
    || CASE doubtful_id
        WHEN 'id' THEN 'may be gifts, instalments or refunds, since each has the id of an earlier one: export '
            || 'contribution_recur_id or is_instalment and make refunds negative, or, if id is only a row number, '
            || 'list it in `donations_ignored_columns` under [analysis]'
        ELSE 'may count twice, since a payment of an earlier day has the same contribution_id: give each payment an '
            || 'id of its own, or remove the row that is out of date'
    END
FROM payment_rows
WHERE doubtful_id IS NOT NULL
GROUP BY doubtful_id
ORDER BY doubtful_id
