-- Regular expressions. As a constant a pattern may run in RE2, and as a column it runs in Python.
-- functions: regexp_count regexp_extract_all regexp_extract regexp_like regexp_position regexp_replace regexp_split

regexp_like(<<'ab12' ;; '' ;; NULL>>, <<'\d+' ;; '^b' ;; '' ;; NULL>>)
regexp_like(<<U&'a\000A' ;; U&'a\000Ab' ;; U&'a\000D\000A' ;; 'a'>>, <<'a$' ;; '(?m)a$' ;; 'a\z' ;; 'a\Z' ;; '(?m)^b' ;; 'a.' ;; '(?s)a.'>>)
regexp_extract_all(<<U&'a_1 \00E9\0663\000B\00A0\6570-Z'>>, <<'\w+' ;; '\W' ;; '\d' ;; '\D+' ;; '\s' ;; '\S+' ;; '[^\w\s]' ;; '[\W\d]+' ;; '.\b' ;; '\B.'>>)
regexp_like(<<'a cat.' ;; 'écat' ;; '猫cat' ;; '“cat”' ;; U&'cat\0301'>>, <<'\bcat\b'>>)
regexp_extract_all(<<'aÉ1 数据,あ+Я。'>>, <<'\p{L}+' ;; '\P{L}' ;; '[\pN\pS]' ;; '\p{Lu}' ;; '\p{Han}+' ;; '[\p{Hiragana}\p{cyrillic}]' ;; '\p{Alpha}+' ;; '\p{Alnum}+' ;; '\p{Punct}' ;; '\p{Upper}' ;; '\p{Lower}' ;; '\P{ASCII}' ;; '[[:digit:][:space:]]' ;; '[\u4e00-\u9fa5]+' ;; '[\x{4e00}-\x{9fa5}]' ;; '[^\x00-\x7F]'>>)
regexp_extract_all(<<'abc-]^[&.\d'>>, <<'[a-c&&[^b]]' ;; '[a[c]]' ;; '[]a]' ;; '[^]a]+' ;; '[\w-.]+' ;; '[a-]' ;; '[-a]' ;; '[\^\[\\]' ;; '[&.]' ;; '\Q.\\E' ;; '\Q]^' ;; '[\Qa-c\E]' ;; '\x61\142\u0063' ;; '\-\]' ;; ']' ;; '[.-\d]' ;; '[a-c-.]' ;; '[a-c\-.]' ;; '[a-c.-]' ;; '[a\d-.]' ;; '[a-c-\s]'>>)
regexp_extract(<<'c aB ÉK ac'>>, <<'(?i)ab' ;; 'a(?i)b|c' ;; '(?i:A)c' ;; '(?i)é(?-i)K' ;; '(?i)[^a-c ]+' ;; '(?i)[\W]K' ;; '(?i)\p{Lu}' ;; '(?x) a B  # a note' ;; '(?x)a [ B] +'>>)
regexp_extract(<<'aaab{,2}'>>, <<'a{2}' ;; 'a{1,2}?' ;; 'a{2,}' ;; 'b{,2}' ;; 'a++a' ;; 'a*+b' ;; '(?>a+)b' ;; 'a**' ;; 'a{1,2000}' ;; '(?:a{1,50}){1,50}' ;; 'a|aa' ;; 'x*' ;; 'x'>>)
regexp_extract_all(<<'$10 €20 x30 1100'>>, <<'(?<=\$)\d+' ;; '(?<=\$|€|x3)\d+' ;; '(?<![$€\d]|x)\d+' ;; '\d+(?= )' ;; '\d(?!0)' ;; '(\d)\1' ;; '(?<n>\d)\k<n>'>>)
regexp_extract(<<'hRy'>>, <<'\h\R\y'>>)
regexp_like(<<'a'>>, <<'(' ;; 'a)' ;; '[a' ;; '[]' ;; '*a' ;; '[z-a]' ;; 'a\' ;; '(?P<n>a)' ;; '(?<=a*)b' ;; '\2(a)' ;; '\k<n>'>>)
try(regexp_like(<<'a'>>, <<'('>>))
regexp_like('a', <<'\Ga'>>)  -- refused: \G
regexp_like('a', <<'\p{InBasicLatin}'>>)  -- refused: \p{In
regexp_like('é', <<'[^\x00-\xff]'>>)  -- refused: \xff
regexp_like(<<'STRASSE'>>, '(?i)straße')  -- differs: rare letters

regexp_extract(<<'k=v' ;; 'k=' ;; 'k' ;; '' ;; NULL>>, <<'(?<key>\w)(=(\w*))?'>>, <<0 ;; 1 ;; 2 ;; 3>>)
regexp_extract(<<'ab' ;; 'x'>>, <<'(a)b'>>, <<2 ;; -1 ;; NULL>>)
regexp_extract(<<'ab'>>, <<'(a*)*' ;; '(?:(a)|b)*' ;; '(a|b)+' ;; '(x)?' ;; '(x*)' ;; '()$'>>, 1)
regexp_extract(<<'abcdefghijk'>>, '(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)', <<9 ;; 11>>)
regexp_extract(<<U&'a/b\000A' ;; 'a/b'>>, <<'/(.*)$'>>, 1)
regexp_extract_all(<<'a1 b c3' ;; '' ;; NULL>>, <<'([a-z])(\d)?' ;; '([a-z])(\d*)'>>, <<0 ;; 2 ;; 3>>)
regexp_extract_all(<<'baaé' ;; 'aa a' ;; ''>>, <<'a*' ;; '' ;; '|a' ;; '^a' ;; '\ba' ;; 'a$'>>)
regexp_count(<<'baaé' ;; '' ;; NULL>>, <<'a' ;; 'a*' ;; 'x'>>)
regexp_split(<<',a, b,,' ;; 'aaé' ;; '' ;; NULL>>, <<',\s*' ;; '' ;; 'a*' ;; '^a' ;; '(,)' ;; '(?=a)'>>)
regexp_position(<<'é1b22' ;; '' ;; NULL>>, <<'\d' ;; 'x' ;; '' ;; '$'>>)
regexp_position(<<'é1b22'>>, <<'\d' ;; '^.'>>, <<1 ;; 3 ;; 6 ;; 0 ;; NULL>>)
regexp_position(<<'é1b22'>>, <<'\d+' ;; '\d*'>>, <<1 ;; 3>>, <<2 ;; 3 ;; 0>>)

regexp_replace(<<'a1 é22' ;; '' ;; NULL>>, <<'\d' ;; '\s*' ;; NULL>>)
regexp_replace(<<'baaé' ;; 'aa a' ;; U&'a\000Aa\000A' ;; ''>>, <<'a*' ;; '' ;; '^a' ;; 'a$' ;; '$' ;; '(?m)^' ;; '\b' ;; '.*'>>, '-')
regexp_replace(<<'ab b'>>, <<'(?<first>a)?(b)'>>, <<'$2$1' ;; '[$0]' ;; '${first}x' ;; '$12' ;; '$01' ;; '\$1' ;; '\\' ;; '\1\n' ;; '$3' ;; '$' ;; '$x' ;; '\' ;; '${no}' ;; NULL>>)
regexp_replace(<<'00a 0 é '>>, <<'^0*' ;; '(a?)\s*' ;; '(.*)'>>, <<'' ;; '$0$0'>>)
regexp_replace(<<'x'>>, 'a', <<'$'>>)
regexp_replace(<<'abcdefghijk'>>, '(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)', <<'$11$10$12'>>)
regexp_replace(<<'1234567'>>, '(\d)(?=(\d{3})+$)', '$1,')
regexp_replace(<<'a	b'>>, '[' || chr(9) || chr(10) || ']', ' ')
regexp_replace(<<'new yORK' ;; '' ;; '!' ;; NULL>>, <<'(\w)(\w*)'>>, x -> upper(x[1]) || lower(x[2]))
regexp_replace(<<'ab' ;; 'b' ;; 'c'>>, <<'(a)?b'>>, x -> x[1])
regexp_replace(<<'ab'>>, <<'' ;; 'b'>>, x -> <<'-'>>)
transform(<<array['a1', 'b']>>, s -> regexp_replace(s, '(\d)', x -> regexp_replace(s, '(\D)', y -> x[1] || y[1])))

SELECT s, p, regexp_like(s, p), regexp_extract(s, p) FROM (VALUES 'ab', 'b1', NULL) a(s), (VALUES '^a', '\d$', NULL) b(p)
SELECT regexp_extract(s, '\b(\w)$', 1), count(*) FROM (VALUES 'x a', 'é a', 'éa', U&'a\000A', NULL) t(s) GROUP BY regexp_extract(s, '\b(\w)$', 1)
SELECT regexp_replace(max(s), '\d$', '#'), regexp_replace(min(s), '(.)', x -> upper(x[1])), try(regexp_like(max(s), min(s))) FROM (VALUES '(a', 'b2') t(s)
regexp_like(<<'jo.do-e+x@mail.example.com'>>, '^[A-Za-z0-9._%+-]+@[A-Za-z0-9.-]+\.[A-Za-z]{2,}$')
regexp_extract(<<'{"a":"x"}'>>, '{"a":"(.*?)"}', 1)
regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(regexp_replace(<<'www.a.org/ '>>, '\s+$', ''), '/$', ''), '^www\.', ''), '\.org$', ''), '\bx\b', ''), 'y$', '')
SELECT s FROM (VALUES 'ab', 'b') t(s) WHERE regexp_like(s, (SELECT max(p) FROM (VALUES '^a') u(p))) AND split_part(s, 'b', 1) <> ''
