-- Takes a log out of what beeline prints around it. `printed` names a line that holds no log.
SELECT
    * REPLACE (CASE
        WHEN starts_with(line, '{') THEN line
        -- The formats csv2 and tsv2, with quoting on.
        WHEN starts_with(line, '"{') THEN replace(regexp_extract(line, '^"(.*)"\s*$', 1), '""', '"')
        -- The formats table, csv, tsv and vertical. With quoting off, older releases quote with a NUL.
        ELSE coalesce(nullif(regexp_extract(line, '^(?:\|\s*|[''\x00]|[\w.]+ {2,})(\{.*\})\s*[|''\x00]?\s*$', 1), ''), line)
    END AS line),
    CASE
        WHEN starts_with(line, '{') THEN NULL
        WHEN regexp_full_match(line, '\+[-+]+\s*|[|'' ]*([\w.]*(?i:event|json|history|blob)[\w.]*|_c0)[|'' ]*|\| *\w+ *\|\s*')
            AND NOT contains(line, 'NULL') THEN 'border or header'
        WHEN regexp_full_match(line, '([\w.]+ {2,})?[|'' ]*(NULL|\\N)[|'' ]*|\| +\|\s*|''''') THEN 'NULL row'
        WHEN regexp_matches(line, concat_ws('|',
            -- The prompt, and the lines of the statement after it.
            '^(\d+: jdbc:|beeline>|(\. )+\.?[\w ]*>)',
            '^([\d/:,. -]+ )?(\[\w+\]:? )?(INFO|WARN|WARNING|DEBUG|SLF4J|log4j)\b',
            '^(No|[\d,]+) rows? (affected|selected)',
            '^(Connecting to|Connected to:|Driver:|Transaction isolation:|Beeline version|Closing:|scan complete in)',
            '^(issuing: !|Picked up \w*JAVA|Java HotSpot|OpenJDK|Time taken:|OK$)'
        )) THEN 'message of beeline'
    END AS printed
FROM raw_lines
