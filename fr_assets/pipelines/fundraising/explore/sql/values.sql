-- The values of a dimension, the most frequent first, each with all that its column holds for it.
WITH counted AS (SELECT raw_1, sum(amount) AS amount FROM ({rows}) GROUP BY ALL)

SELECT min(text_1) AS value, list(raw_1) AS spellings
FROM (SELECT *, {text_1} AS text_1 FROM counted)
GROUP BY lower(text_1)
ORDER BY sum(amount) DESC, value
