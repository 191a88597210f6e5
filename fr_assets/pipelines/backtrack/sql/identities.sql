-- Resolves a project's ids to users by ThinkingData's rules, taking `records` in time order. So an id's user depends on
-- nothing later than the id's first record. A person is identified by their earliest id.
WITH accounts AS (
    SELECT account_id, first.event_time, first.distinct_id
    FROM (
        SELECT account_id, min({'event_time': event_time, 'distinct_id': distinct_id}) AS first
        FROM records WHERE account_id IS NOT NULL GROUP BY account_id
    )
),

devices AS (
    SELECT distinct_id, min({'event_time': event_time, 'account_id': account_id}).account_id AS first_account
    FROM records WHERE distinct_id IS NOT NULL GROUP BY distinct_id
),

-- A new account takes over the user of its distinct id, unless another account already has.
takeovers AS (
    SELECT distinct_id, min({'event_time': event_time, 'account_id': account_id}).account_id AS account_id
    FROM accounts JOIN devices USING (distinct_id)
    WHERE first_account IS NULL OR first_account = account_id
    GROUP BY distinct_id
)

SELECT 'a' || account_id AS id, 'd' || distinct_id AS person, account_id AS account FROM takeovers
UNION ALL
-- A new distinct id joins the user of the account that it comes with.
SELECT
    'd' || devices.distinct_id,
    CASE WHEN first_account IS NULL THEN 'd' || devices.distinct_id
        ELSE coalesce('d' || of_account.distinct_id, 'a' || first_account) END,
    coalesce(first_account, of_device.account_id)
FROM devices
LEFT JOIN takeovers AS of_account ON of_account.account_id = first_account
LEFT JOIN takeovers AS of_device ON of_device.distinct_id = devices.distinct_id
