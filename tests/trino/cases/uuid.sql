-- UUIDs.
-- functions: uuid

regexp_like(cast(uuid() as varchar), '^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$')
SELECT count(DISTINCT uuid()), max(length(upper(cast(uuid() as varchar)))) FROM (VALUES 1, 2, 3) t(n)
UUID '0f8fad5b-d9cb-469f-a165-70867728950e'
cast(<<'0F8FAD5B-D9CB-469F-A165-70867728950E' ;; '0f8fad5bd9cb469fa16570867728950e' ;; '{0f8fad5b-d9cb-469f-a165-70867728950e}' ;; '1-2-3-4-5' ;; '0f8fad5bd-9cb-469f-a165-70867728950e' ;; '' ;; cast(NULL as varchar)>> as uuid)
try_cast(<<'nope'>> as uuid)
cast(<<UUID 'FF8FAD5B-D9CB-469F-A165-70867728950E'>> as varchar)
cast(<<UUID 'ff8fad5b-d9cb-469f-a165-70867728950e'>> as varbinary)
cast(<<x'ff8fad5bd9cb469fa16570867728950e' ;; x'00'>> as uuid)
<<UUID 'ff8fad5b-d9cb-469f-a165-70867728950e' ;; UUID '0f8fad5b-d9cb-469f-0165-70867728950e'>> < UUID '0f8fad5b-d9cb-469f-a165-70867728950e'
