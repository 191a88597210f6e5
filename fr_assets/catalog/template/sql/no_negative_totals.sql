-- A phrase for each problem. No row means that the check passes.
SELECT 'the amount of ' || day || ' is negative' FROM my_pipeline_daily GROUP BY day HAVING sum(amount) < 0
