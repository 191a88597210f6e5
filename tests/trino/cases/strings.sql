-- String functions and operators.
-- functions: chr codepoint concat concat_ws format hamming_distance length levenshtein_distance lower lpad ltrim
-- functions: luhn_check position replace reverse rpad rtrim soundex split split_part split_to_map split_to_multimap
-- functions: strpos starts_with substr substring translate trim upper word_stem normalize to_utf8 from_utf8

<<'a' ;; '' ;; cast(NULL as varchar)>> || <<'é' ;; cast(NULL as varchar)>> || '''s'
concat(<<'a'>>, <<'' ;; NULL>>, chr(0), 'b')
concat_ws(<<'-' ;; '' ;; cast(NULL as varchar)>>, <<'a' ;; '' ;; NULL>>, NULL, 'b')
concat_ws(',', <<cast(NULL as varchar)>>)
concat_ws(<<', ' ;; cast(NULL as varchar)>>, <<array['a', NULL, '', 'b'] ;; array[] ;; array[NULL] ;; cast(NULL as array(varchar))>>)

<<'abc' ;; 'ABC' ;; 'aéc' ;; '' ;; NULL>> LIKE <<'a_c' ;; '%' ;; '%b%' ;; ''>>
<<'a\b' ;; 'a%'>> NOT LIKE <<'a\b' ;; 'a\%' ;; NULL>>
<<concat('a', chr(10)) ;; 'a😀'>> LIKE <<'a_' ;; 'a' ;; 'a__'>>
<<'a_b' ;; 'axb' ;; 'a\b' ;; 'a%é'>> LIKE <<'a\_b' ;; 'a\\b' ;; 'a\%_'>> ESCAPE '\'
<<'5%' ;; '5é' ;; '5\'>> NOT LIKE <<'5é%' ;; '5éé' ;; '5\'>> ESCAPE 'é'
<<'ab'>> LIKE <<'a#b' ;; 'ab#' ;; 'a%'>> ESCAPE '#'
'ab' LIKE 'a%' ESCAPE '##'
'ab' LIKE 'a%' ESCAPE ''
'ab' LIKE 'a%' ESCAPE NULL
<<'a%' ;; 'ab'>> LIKE 'a%%' ESCAPE '%'

chr(<<65 ;; 0 ;; 233 ;; 128512 ;; 1114112 ;; -1 ;; 55296 ;; 4294967361 ;; NULL>>)
codepoint(<<'a' ;; 'é' ;; '😀' ;; NULL ;; chr(0)>>)
length(<<'' ;; 'abc' ;; '数据😀' ;; U&'e\0301' ;; cast(NULL as varchar)>>)
starts_with(<<'abc' ;; '' ;; NULL>>, <<'ab' ;; '' ;; 'B'>>)
upper(<<'ß' ;; 'Straße ẞ' ;; 'éñǆıſ' ;; 'ﬁŉ' ;; '' ;; NULL>>)
lower(<<'ÀB' ;; 'İI' ;; 'ΟΔΟΣ' ;; 'ẞ' ;; '' ;; NULL>>)
reverse(<<'abc' ;; '' ;; U&'ae\0301b' ;; '数😀' ;; concat(chr(13), chr(10)) ;; cast(NULL as varchar)>>)

trim('  a	')
trim(concat('a', chr(10)))
trim(<<'  a b ' ;; '' ;; '   ' ;; NULL ;; U&'\3000\001Fa\2003\000B' ;; U&'\00A0a\202F' ;; U&'\0085a\0000'>>)
ltrim(<<U&'\0009 a \000A' ;; U&' \00A0a' ;; NULL>>)
rtrim(<<U&'\0009 a \000D\000A' ;; U&'a\00A0 ' ;; NULL>>)
trim(<<'xyaxbyx' ;; 'éaé' ;; ''>>, <<'xy' ;; 'é' ;; '' ;; NULL>>)
array[ltrim(<<'0010' ;; '000'>>, '0'), rtrim(<<'1.500'>>, '0.')]
array[trim(LEADING '0' FROM <<'010'>>), trim(TRAILING '0' FROM '010'), trim(BOTH '0' FROM '010'), trim('0' FROM '010')]
array[trim(LEADING FROM <<' a '>>), trim(TRAILING FROM ' a '), trim(BOTH FROM ' a ')]

substr(<<'abcde' ;; 'é数😀' ;; ''>>, <<1 ;; 3 ;; 0 ;; -1 ;; -5 ;; -6 ;; 9 ;; NULL>>)
substr(<<'abcde' ;; 'é数😀'>>, <<2 ;; 0 ;; -3 ;; -6 ;; 9>>, <<2 ;; 0 ;; -1 ;; 9>>)
substr(<<'abc' ;; cast(NULL as varchar)>>, <<0 ;; 2 ;; 9999999999 ;; -9999999999>>, <<NULL ;; 9999999999>>)
substr(<<'abc'>>, <<9999999999 ;; -9999999999>>)
array[substring(<<'abcde'>> FROM 2), substring('abcde' FROM <<2 ;; -2>> FOR 1), substring('abcde', 2, 2)]
lpad(<<'7' ;; 'é数😀x' ;; ''>>, <<3 ;; 0 ;; 6>>, <<'0' ;; 'aé'>>)
rpad(<<'7' ;; 'é数😀x' ;; ''>>, <<3 ;; 0 ;; 6>>, <<'0' ;; 'aé'>>)
lpad(<<'abc' ;; cast(NULL as varchar)>>, <<-1 ;; 2 ;; NULL>>, <<'' ;; 'x' ;; NULL>>)
rpad(<<'abc'>>, <<-1 ;; 2 ;; 2147483648>>, <<'' ;; 'x'>>)
replace(<<'aaab' ;; '' ;; 'é😀' ;; NULL>>, <<'aa' ;; '' ;; NULL>>, <<'-' ;; '' ;; NULL>>)
replace(<<'a.b.' ;; NULL>>, <<'.' ;; ''>>)
translate(<<'abcé😀' ;; '' ;; NULL>>, <<'aéa' ;; '' ;; '😀bc'>>, <<'x数z' ;; 'x' ;; ''>>)

strpos(<<'é数b' ;; '' ;; NULL>>, <<'b' ;; '' ;; 'x'>>)
position(<<'b' ;; '' ;; NULL>> IN <<'abc'>>)
strpos('abcabc','b',2)
strpos(<<'é/数/c/' ;; 'aaaa' ;; ''>>, <<'/' ;; 'aa' ;; ''>>, <<1 ;; 3 ;; 4 ;; -1 ;; -3>>)
strpos(<<'xabyab' ;; NULL>>, <<'ab' ;; NULL>>, <<0 ;; 2 ;; -2 ;; NULL>>)

split(<<'a,b,,c,' ;; '' ;; 'aaa' ;; NULL>>, <<',' ;; 'aa' ;; '' ;; NULL>>)
split(<<'a,b,,c,' ;; '' ;; NULL>>, <<','>>, <<1 ;; 2 ;; 5 ;; 9 ;; 0 ;; NULL>>)
split(<<'a::é'>>, <<'::' ;; '' ;; NULL>>, <<1 ;; 2>>)
split(<<'x	y'>>, chr(0009))
split(<<array['x', 'y']>>, chr(0009))  -- differs: split of a list
split_part(<<'a,é,' ;; '' ;; NULL>>, <<',' ;; ''>>, <<1 ;; 3 ;; 4 ;; 0 ;; -1 ;; NULL>>)
split_part(<<'a::b'>>, <<'::' ;; NULL>>, <<1 ;; 2 ;; 9999999999>>)
split_to_map(<<'a=1,b=,=é' ;; 'a=1,' ;; '' ;; ',' ;; 'a' ;; 'a=1=2' ;; 'a=1,a=2' ;; 'a=1,,b=2' ;; NULL>>, ',', '=')
split_to_map(<<'a:=1&&b:=2'>>, <<'&&' ;; '' ;; ':=' ;; NULL>>, <<':=' ;; ''>>)
split_to_multimap(<<'a=1,b=2,a=3,a=1' ;; 'a=1,' ;; '' ;; 'a' ;; NULL>>, ',', '=')

levenshtein_distance(<<'kitten' ;; 'été' ;; '' ;; NULL>>, <<'sitting' ;; 'ete😀' ;; ''>>)
hamming_distance(<<'abc' ;; 'é数c' ;; '' ;; NULL>>, <<'abd' ;; 'é😀c' ;; ''>>)
luhn_check(<<'4111111111111111' ;; '4111111111111112' ;; '0' ;; '59' ;; '' ;; '4111 1111' ;; '５９' ;; NULL>>)
soundex(<<'Robert' ;; 'ashcraft' ;; 'Tymczak' ;; 'Pfister' ;; 'a' ;; 'O''Hara 2' ;; 'Whwl' ;; '' ;; '12' ;; 'Müller' ;; 'Bertrandé' ;; NULL>>)
normalize(<<U&'e\0301' ;; 'ﬁ' ;; '' ;; U&'e\0301\0000a' ;; NULL>>)
array[normalize(<<'éﬁ①Ａ' ;; NULL>>, NFD), normalize('éﬁ①Ａ', NFKC), normalize('éﬁ', NFKD), normalize('éﬁ', NFC)]
upper(<<U&'\2C5F'>>)  -- differs: rare letters
word_stem('running')  -- refused: word_stem

to_utf8(<<'aé😀' ;; '' ;; '\x41' ;; NULL>>)
from_utf8(<<x'61C3A9' ;; x'' ;; x'61FF62' ;; x'E282' ;; x'C080' ;; x'EDA080' ;; x'8080' ;; x'F888808080C3A9' ;; x'F4908080' ;; NULL>>)
from_utf8(<<x'61FF62' ;; x'EFBFBD'>>, <<'?' ;; '' ;; 'ab' ;; 233 ;; -1 ;; 55296>>)

SELECT upper(max(s)), trim(min(s)), split_part(max(s), ',', count(*)), substr(max(s), -count(*)), lpad(min(s), count(*) + 3, '*') FROM (VALUES ' a ', 'ß,c') t(s)
SELECT upper(substr(s, 1, 1)) || lower(substr(s, 2)), count(*) FROM (VALUES 'éA', 'Éa', NULL) t(s) GROUP BY upper(substr(s, 1, 1)) || lower(substr(s, 2))
SELECT strpos(s, '/', -1), split(s, '/', 2), split_to_multimap(s, '&', '/'), count(*) FROM (VALUES 'a/b', 'a/b', NULL) t(s) GROUP BY strpos(s, '/', -1), split(s, '/', 2), split_to_multimap(s, '&', '/')
SELECT s, try(split_part(s, ',', n)), try(chr(n - 1)), try(split_to_map(s, ',', '=')) FROM (VALUES ('a=1', 1), ('b', 0), (NULL, 0)) t(s, n)
transform(<<array['a=1', ' ß=2 ']>>, entry -> split_to_map(upper(trim(entry)), ',', '='))
substr(<<'abc'>>, 1, strpos(<<'abc'>>, '@') - 1)
replace(replace(replace(replace(replace(replace(replace(replace(lower(trim(<<' A-b_c '>>)), '-', ''), '_', ''), chr(10), ''), chr(13), ''), '1', ''), '2', ''), '3', ''), '''', '')
SELECT s, part FROM (VALUES 'a,b', '', NULL) t(s) CROSS JOIN UNNEST(split(s, ',')) u(part)
SELECT max(length(s)), min(upper(s)), count(DISTINCT lower(trim(s))), count_if(s LIKE 'a%'), max(s) LIKE '%b', concat_ws(',', array_agg(s ORDER BY s)) FROM (VALUES 'a', 'A ', 'b', NULL) t(s)
SELECT upper(lag(s) OVER (ORDER BY s)), format('%s#%d', s, row_number() OVER (ORDER BY s)), regexp_like(first_value(s) OVER (ORDER BY s), 'a$') FROM (VALUES 'a', 'b') t(s)
SELECT a.s, b.p FROM (VALUES 'ab', 'b') a(s) LEFT JOIN (VALUES 'a') b(p) ON a.s LIKE b.p || '%'
