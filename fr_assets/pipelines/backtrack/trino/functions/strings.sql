-- String functions and operators.

-- Of literals comes a literal, so that a pattern or a format that is written in parts can still be translated.
FUNCTION concat(first varchar constant, others varchar constant...) BUILT BY strings.joined_literals;
FUNCTION concat(first varchar, others varchar...) RETURNS varchar AS $first || ${others: || };
FUNCTION concat_ws(separator varchar, parts varchar...) RETURNS varchar AS concat_ws($separator, $parts);
FUNCTION concat_ws(separator varchar, parts array(varchar)) RETURNS varchar
    AS CASE WHEN $parts IS NOT NULL THEN concat_ws($separator, $parts) END;

FUNCTION like(text varchar, pattern varchar) RETURNS boolean AS $text LIKE $pattern;
FUNCTION like(text varchar, pattern varchar, escape varchar) RETURNS boolean BUILT BY strings.like_with_escape;
FUNCTION "escaped by backslash"(pattern varchar, escape varchar) RETURNS varchar CALLS strings.escaped_by_backslash;

FUNCTION chr(code integer constant) BUILT BY strings.literal_character;
FUNCTION chr(code bigint) RETURNS varchar
    AS CASE WHEN $code NOT BETWEEN 0 AND 1114111 OR $code BETWEEN 55296 AND 57343
    THEN trino_fail('Not a valid Unicode code point: ' || $code) ELSE chr(CAST($code AS INTEGER)) END;
FUNCTION codepoint(text varchar) RETURNS integer
    AS CASE WHEN length($text) <> 1 THEN trino_fail('codepoint takes a single character') ELSE unicode($text) END;
FUNCTION length(text varchar) RETURNS bigint AS length($text);
FUNCTION starts_with(text varchar, prefix varchar) RETURNS boolean AS starts_with($text, $prefix);

FUNCTION lower(text varchar) RETURNS varchar AS lower($text);
-- Trino leaves ß as it is.
FUNCTION upper(text varchar) RETURNS varchar
    AS CASE WHEN contains($text, 'ß')
    THEN concat_ws('ß', list_transform(string_split($text, 'ß'), lambda _part: upper(_part))) ELSE upper($text) END;

MACRO trino_is_ascii(text) AS strlen(text) = length(text);
-- DuckDB keeps a letter and its accents together.
FUNCTION reverse(text varchar) RETURNS varchar
    AS CASE WHEN strlen($text) > length($text) THEN concat_ws('', list_reverse(string_split($text, '')))
    ELSE reverse($text) END;

-- Java's white space, which leaves out the spaces that do not break.
MACRO trino_blanks() AS '[\t-\r\x1C- \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200A}\x{2028}\x{2029}\x{205F}\x{3000}]+';
FUNCTION trim(text varchar) RETURNS varchar
    AS regexp_replace(regexp_replace($text, '^' || trino_blanks(), ''), trino_blanks() || '$', '');
FUNCTION ltrim(text varchar) RETURNS varchar AS regexp_replace($text, '^' || trino_blanks(), '');
FUNCTION rtrim(text varchar) RETURNS varchar AS regexp_replace($text, trino_blanks() || '$', '');
FUNCTION trim(text varchar, characters varchar) RETURNS varchar AS trim($text, $characters);
FUNCTION ltrim(text varchar, characters varchar) RETURNS varchar AS ltrim($text, $characters);
FUNCTION rtrim(text varchar, characters varchar) RETURNS varchar AS rtrim($text, $characters);

FUNCTION substr|substring(text varchar, start integer constant) RETURNS varchar BUILT BY strings.native_substr;
FUNCTION substr|substring(text varchar, start integer constant, n integer constant) RETURNS varchar
    BUILT BY strings.native_substr;
-- Empty if it starts at 0 or before the text, or has a negative length. DuckDB takes only 32 bits.
FUNCTION substr|substring(text varchar, start bigint) RETURNS varchar
    AS CASE WHEN $start = 0 OR $start < -length($text) OR $start > 2147483647 THEN left($text, 0)
    ELSE substr($text, $start) END;
FUNCTION substr|substring(text varchar, start bigint, n bigint) RETURNS varchar
    AS CASE WHEN $start IS NULL OR $n IS NULL THEN NULL
    WHEN $start = 0 OR $n < 0 OR $start < -length($text) OR $start > 2147483647 THEN left($text, 0)
    ELSE substr($text, $start, least($n, 2147483647)) END;

FUNCTION lpad(text varchar, size integer constant, padding varchar constant) RETURNS varchar
    BUILT BY strings.native_lpad;
FUNCTION rpad(text varchar, size integer constant, padding varchar constant) RETURNS varchar
    BUILT BY strings.native_rpad;
MACRO trino_padded_size(size, padding) AS
    CASE WHEN size NOT BETWEEN 0 AND 2147483647 THEN trino_fail('Target length must be in the range [0..2147483647]')
    WHEN padding = '' AND size >= 0 THEN trino_fail('Padding must not be empty') ELSE CAST(size AS INTEGER) END;
FUNCTION lpad(text varchar, size bigint, padding varchar) RETURNS varchar
    AS CASE WHEN $text || $padding IS NOT NULL THEN lpad($text, trino_padded_size($size, $padding), $padding) END;
FUNCTION rpad(text varchar, size bigint, padding varchar) RETURNS varchar
    AS CASE WHEN $text || $padding IS NOT NULL THEN rpad($text, trino_padded_size($size, $padding), $padding) END;

FUNCTION replace(text varchar, old varchar) RETURNS varchar AS replace($text, $old, '');
FUNCTION replace(text varchar, old varchar constant, new varchar) RETURNS varchar BUILT BY strings.native_replace;
-- Empty text is found before and after each character.
FUNCTION replace(text varchar, old varchar, new varchar) RETURNS varchar
    AS CASE WHEN $old = '' AND $text IS NOT NULL THEN concat_ws($new, [''] || string_split($text, '') || [''])
    ELSE replace($text, $old, $new) END;
FUNCTION translate(text varchar, old varchar, new varchar) RETURNS varchar AS translate($text, $old, $new);

FUNCTION strpos(text varchar, part varchar) RETURNS bigint AS strpos($text, $part);
FUNCTION strpos(text varchar, part varchar, n bigint) RETURNS bigint BUILT BY strings.nth_position;
-- Splitting finds every occurrence unless two overlap, for which the part's first character must recur in it.
FUNCTION "strpos in SQL"(text varchar, part varchar, n bigint) RETURNS bigint
    AS CASE WHEN $n <> 0 AND $part <> '' AND NOT contains($part[2:], $part[1])
    THEN list_transform([string_split($text, $part)], lambda _pieces: CASE
        WHEN abs($n) >= len(_pieces) THEN 0
        WHEN abs($n) < len(_pieces) THEN length(concat_ws($part, _pieces[:if($n > 0, $n, $n - 1)])) + 1 END)[1] END;
FUNCTION "strpos in Python"(text varchar, part varchar, n bigint) RETURNS bigint CALLS strings.find_nth;

FUNCTION split(text varchar, separator varchar constant) RETURNS array(varchar) BUILT BY strings.native_split;
FUNCTION split(text varchar, separator varchar) RETURNS array(varchar)
    AS CASE WHEN $separator <> '' THEN string_split($text, $separator)
    WHEN $text || $separator IS NOT NULL THEN trino_fail('The delimiter may not be the empty string') END;
-- ThinkingData stores a list as tab-joined text, which tasks split. Here the value is already a list.
FUNCTION split(items array(varchar), separator varchar) RETURNS array(varchar) AS $items;
FUNCTION split(text varchar, separator varchar, n bigint) RETURNS array(varchar)
    AS CASE WHEN $text IS NULL OR $separator IS NULL OR $n IS NULL THEN NULL
    WHEN $n NOT BETWEEN 1 AND 2147483647 THEN trino_fail('The limit of split must be from 1 to 2147483647')
    WHEN $separator = '' THEN trino_fail('The delimiter may not be the empty string')
    ELSE list_transform([string_split($text, $separator)], lambda _parts: CASE WHEN len(_parts) <= $n THEN _parts
        ELSE list_append(_parts[:$n - 1], concat_ws($separator, _parts[$n:])) END)[1] END;
FUNCTION split_part(text varchar, separator varchar, n bigint) RETURNS varchar
    AS CASE WHEN $n > 0 AND $separator IS NOT NULL THEN string_split($text, $separator)[$n]
    WHEN $n <= 0 AND $text || $separator IS NOT NULL THEN trino_fail('Index must be greater than zero') END;

-- A delimiter at the very end is ignored.
MACRO trino_entries(text, delimiter, equals) AS
    CASE WHEN text IS NULL OR delimiter IS NULL OR equals IS NULL THEN NULL
    WHEN delimiter IN ('', equals) OR equals = '' THEN trino_fail('The delimiters must differ, and may not be empty')
    ELSE list_transform(
        list_filter(
            string_split(text, delimiter),
            lambda entry, place: entry <> '' OR place < len(string_split(text, delimiter))),
        lambda entry: CASE WHEN len(string_split(entry, equals)) = 2
            THEN {'key': split_part(entry, equals, 1), 'value': split_part(entry, equals, 2)}
            ELSE trino_fail('Key-value delimiter must appear exactly once in each entry. Bad input: ' || entry) END)
    END;
FUNCTION split_to_map(text varchar, delimiter varchar, equals varchar) RETURNS map(varchar, varchar)
    AS map_from_entries(trino_entries($text, $delimiter, $equals));
FUNCTION split_to_multimap(text varchar, delimiter varchar, equals varchar) RETURNS map(varchar, array(varchar))
    AS list_transform([trino_entries($text, $delimiter, $equals)], lambda _all: map_from_entries(list_transform(
        list_filter(_all, lambda _one, _n: list_position(list_transform(_all, lambda _e: _e['key']), _one['key']) = _n),
        lambda _one: (_one['key'], [_e['value'] FOR _e IN _all IF _e['key'] = _one['key']]))))[1];

-- DuckDB's distances count bytes.
FUNCTION levenshtein_distance(a varchar, b varchar) RETURNS bigint BUILT BY strings.levenshtein_distance;
FUNCTION "levenshtein_distance in SQL"(a varchar, b varchar) RETURNS bigint
    AS CASE WHEN trino_is_ascii($a || $b) THEN levenshtein($a, $b) END;
FUNCTION "levenshtein_distance in Python"(a varchar, b varchar) RETURNS bigint CALLS strings.count_edits;
FUNCTION hamming_distance(a varchar, b varchar) RETURNS bigint
    AS CASE WHEN length($a) <> length($b) THEN trino_fail('The strings of hamming_distance must have the same length')
    WHEN $a = $b THEN 0
    WHEN trino_is_ascii($a || $b) THEN hamming($a, $b)
    WHEN $a <> $b THEN len(list_filter(string_split($a, ''), lambda _letter, _n: _letter <> $b[_n])) END;

FUNCTION luhn_check(digits varchar) RETURNS boolean CALLS strings.luhn_check;
FUNCTION soundex(text varchar) RETURNS varchar CALLS strings.soundex;
-- DuckDB's stops at a NUL.
FUNCTION normalize(text varchar) RETURNS varchar
    AS array_to_string(list_transform(string_split($text, chr(0)), lambda _part: nfc_normalize(_part)), chr(0));
FUNCTION normalize(text varchar, form varchar) RETURNS varchar CALLS strings.normalize;

REFUSED word_stem: it needs the Snowball stemmers, which are not installed;
