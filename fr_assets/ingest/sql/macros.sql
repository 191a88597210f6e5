-- What the rules of every source may call.

-- The text at each of the paths, or NULL if the line is not a JSON object.
CREATE TEMP MACRO json_values(line, paths) AS
    CASE WHEN starts_with(line, '{') OR regexp_matches(line, '^\s+\{') THEN try(json_extract_string(line, paths)) END;

-- An object or an array comes as JSON text, so only text that starts like one needs a second look. The ranges
-- say that it starts with { or [, in a fraction of the time of starts_with.
CREATE TEMP MACRO not_text(field, value, line, path) AS
    CASE WHEN (value >= '{' AND value < '|') OR (value >= '[' AND value < '\') THEN
        CASE WHEN json_type(line, path) <> 'VARCHAR' THEN field || ' is an object or array, not text' END
    END;

-- The reason for which a value is invalid, if it is present and the pattern does not match the whole of it.
CREATE TEMP MACRO mismatch(field, value, pattern) AS
    CASE WHEN value <> '' AND NOT regexp_full_match(value, pattern) THEN field || ' does not match its pattern' END;

CREATE TEMP MACRO missing(field, value) AS
    CASE WHEN coalesce(value, '') = '' THEN field || ' is missing' END;

-- An ISO 8601 date and time as UTC. A cast to TIMESTAMP drops an offset, but is much the faster where there is none.
CREATE TEMP MACRO iso_time(text) AS
    CASE
        WHEN NOT regexp_matches(text, '^\d{4}-\d\d-\d\d[T ]\d\d:\d\d') THEN NULL
        WHEN ends_with(text, 'Z') THEN try_cast(text AS TIMESTAMP)
        ELSE make_timestamp(epoch_us(try_cast(text AS TIMESTAMPTZ)))
    END;

-- A time in ISO 8601, or else in one of the formats.
CREATE TEMP MACRO any_time(text, formats) AS coalesce(iso_time(text), CAST(try_strptime(text, formats) AS TIMESTAMP));

-- The reason for which an event's time is invalid. A little ahead is allowed, for clocks that are off.
CREATE TEMP MACRO bad_time(field, event_time, first_day, clock) AS
    CASE
        WHEN event_time IS NULL THEN field || ' is missing or not a usable time'
        WHEN event_time < first_day THEN field || ' is before ' || first_day
        WHEN event_time > clock + INTERVAL 1 DAY THEN field || ' is over a day in the future'
    END;

-- Digits alone: a cast would round 1.5, and read 1e3 and 0x10.
CREATE TEMP MACRO whole_number(text) AS
    CASE WHEN regexp_full_match(text, '\d{1,18}') THEN CAST(text AS BIGINT) END;

-- By convention only crawlers put a URL in their agent. One embedded browser does too, and CUBOT makes phones.
CREATE TEMP MACRO is_bot_agent(agent) AS
    coalesce(regexp_matches(
        regexp_replace(lower(agent), 'cubot|https?://(www\.)?bsalsa\.com', '', 'g'),
        'https?://|bot|crawler|parser|spider'
    ), false);
