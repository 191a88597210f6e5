-- Finds two logs of the same day under different names: another sample rate, or another layout of the same log.
SELECT DISTINCT one.filename || ' and ' || other.filename
    || ' cover the same hours, which count twice until one is retracted'
FROM request_log_spans AS one
JOIN request_log_spans AS other
    ON other.day = one.day AND other.from_edits_log = one.from_edits_log AND other.filename > one.filename
WHERE right(one.filename, 8) = right(other.filename, 8)
    AND least(one.last_time, other.last_time) - greatest(one.first_time, other.first_time) > INTERVAL 10 MINUTE
ORDER BY 1
