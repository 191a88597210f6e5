-- Conditional expressions, comparisons, constructors and literals.
-- functions: if coalesce nullif try greatest least typeof

if(<<true ;; false ;; cast(NULL as boolean)>>, 1)
if(<<true ;; false ;; cast(NULL as boolean)>>, <<1 ;; NULL>>, <<2.5 ;; 3e0>>)
coalesce(<<NULL ;; 1 ;; cast(NULL as bigint)>>, <<2 ;; 2.50>>)
coalesce(<<cast(NULL as varchar) ;; ''>>, NULL, 'b')
nullif(<<1 ;; 2 ;; cast(NULL as integer)>>, <<1 ;; 1.0 ;; NULL>>)
nullif(<<'' ;; 'a'>>, '')
greatest(<<5 ;; cast(NULL as integer)>>, <<7.5 ;; 2>>, 3)
least(<<5 ;; cast(NULL as integer)>>, <<7e0 ;; 2>>)
least(<<'b'>>, <<'B' ;; 'é'>>)
typeof(<<1 ;; 2147483648 ;; -2147483648 ;; 1.50 ;; 0.5 ;; .05 ;; 00.0 ;; 1e0 ;; true ;; NULL ;; array[1, 2.5] ;; row(1, true)>>)
typeof(<<'abc'>>)  -- differs: typeof
CASE <<1 ;; 2 ;; NULL>> WHEN 1 THEN 'a' WHEN 2.0 THEN 'b' END
CASE WHEN <<true ;; false ;; cast(NULL as boolean)>> THEN 1 ELSE 2.5 END
<<1 ;; 2 ;; NULL>> IN (1, <<3 ;; NULL>>)
<<1 ;; 2>> NOT IN (1, <<3.0 ;; NULL>>)
<<1 ;; 5 ;; NULL>> BETWEEN <<1 ;; NULL>> AND 3.5
<<1 ;; 5>> NOT BETWEEN 1 AND 3
<<1 ;; NULL>> IS DISTINCT FROM <<1 ;; 2 ;; NULL>>
<<1 ;; NULL>> IS NOT DISTINCT FROM <<1.0 ;; NULL>>
array[<<1 ;; NULL>> IS NULL, <<'' ;; NULL>> IS NOT NULL]
<<true ;; false ;; NULL>> AND <<true ;; NULL>> OR NOT <<true ;; false>>
<<'a' ;; 'B' ;; 'é' ;; ''>> < 'b'
<<9007199254740993 ;; 1>> = 9007199254740992e0
<<0.1>> = <<0.1e0 ;; 0.10>>
<<array[1, 2] ;; array[1] ;; array[]>> < array[1, 2.0]
<<array[1, 2] ;; array[1]>> = array[1, 2]
(<<1>>, <<'a' ;; 'b'>>) = (1, 'a')
(<<1>>, <<'a' ;; 'b'>>) IN ((1, 'a'), (2, 'b'))
<<array[1, NULL]>> = array[1, NULL]  -- differs: a NULL inside an array or row
array[]
array[<<NULL ;; 1>>, <<NULL ;; 2147483648>>]
array[array[1], array[], NULL, array[2.5]]
row(<<1>>, <<'a' ;; NULL>>)[2]
cast(<<row(1, 'a') ;; NULL>> as row(n bigint, s varchar))
cast(<<row(1, row(2, 3))>> as row(n bigint, r row(a double, b integer))).r.a
cast(cast(<<row(1, 2)>> as row(a integer, b integer)) as row(b bigint, a bigint)).a
cast(<<array[1, NULL] ;; array[] ;; NULL>> as array(double))
cast(NULL as bigint)
cast(<<NULL>> as array(varchar))
cast(<<'abc' ;; '' ;; 'é€x' ;; NULL>> as varchar(2))
cast(<<array['abc']>> as array(varchar(2)))
cast(<<12 ;; 123>> as varchar(2))
try_cast(<<12 ;; 123>> as varchar(2))
try(cast(<<300 ;; 3>> as tinyint))
'it''s'
U&'\00e9\+01F600'
x'0aFF'
-9223372036854775808
cast('a' as char(3))  -- refused: char
current_user  -- refused: current_user
date '2024-03-01' = '2024-03-01'  -- differs: queries that Trino refuses
json_parse('{"a": 1}').a  -- differs: object properties
