-- Casts among numbers, booleans and text.
-- functions: cast try_cast

cast(<<2.5e0 ;; -2.5e0 ;; 0.49999999999999994e0 ;; 3e9 ;; 1e19 ;; nan() ;; infinity() ;; cast(NULL as double)>> as bigint)
cast(<<2.5e0 ;; 2147483647.4e0 ;; 2147483647.5e0 ;; real '-0.5' ;; real '3e9' ;; 2147483648 ;; -1.5 ;; 1.49 ;; true>> as integer)
cast(<<127 ;; 128 ;; -128.4 ;; 127.5e0 ;; '-128' ;; '128' ;; false>> as tinyint)
cast(<<32767 ;; 32768 ;; 1.5e0 ;; '12'>> as smallint)
cast(<<real '2.5' ;; real '1e19' ;; real '-Infinity' ;; real 'NaN' ;; 9223372036854775807.4 ;; 9223372036854775807.5>> as bigint)
cast(<<1.005e0 ;; 2.675e0 ;; -0.125e0 ;; 0.145e0 ;; 19.99e0 ;; 1e-5 ;; 5e-324 ;; 1e15 ;; 1e16 ;; 123456789012345.67e0 ;; nan() ;; -infinity() ;; cast(NULL as double)>> as decimal(18,2))
cast(<<0.1e0 ;; 1e-7 ;; 1.5e-30 ;; 4.9e-31 ;; 12345.678e0 ;; real '0.1' ;; 1 ;; 1e8>> as decimal(38,30))
cast(<<2.5 ;; 12.345 ;; -0.5e0 ;; 1e22 ;; 1e38 ;; '7.5' ;; true>> as decimal)
cast(<<9.94 ;; 9.95 ;; -9.95 ;; 10 ;; 9.95e0 ;; real '1.25' ;; '9.94' ;; '9.95' ;; true>> as decimal(2,1))
cast(<<1 ;; 9007199254740993 ;; 0.1 ;; 12345678901234567890.123 ;; real '0.1' ;; true>> as double)
cast(<<16777217 ;; 0.1 ;; 0.1e0 ;; 1e300 ;; -1e300 ;; 1e-300 ;; nan() ;; infinity() ;; false ;; cast(NULL as double)>> as real)
cast(<<0 ;; -2 ;; 0.0 ;; 0.1 ;; 0e0 ;; nan() ;; real '0.2' ;; cast(NULL as integer)>> as boolean)
cast(NULL as integer)
cast(NULL as bigint)
cast(NULL as decimal(5,2))

cast(<<0 ;; -9223372036854775808 ;; true ;; 1.50 ;; 0.5 ;; -0.05 ;; 0.0 ;; 0.00000001 ;; decimal '10' ;; 12345678901234567890.10>> as varchar)
cast(<<1e0 ;; 0e0 ;; 100e0 ;; 1.25e0 ;; -123.456e0 ;; 0.5e0 ;; 0.00123e0 ;; 1e-5 ;; 1.5e-7 ;; 1e15 ;; 1e16 ;; 1234567890123e0 ;; 1.7976931348623157e308 ;; 0.30000000000000004e0 ;; nan() ;; -nan() ;; infinity() ;; -infinity() ;; cast(NULL as double)>> as varchar)
cast(<<2e23>> as varchar)  -- differs: the last digit of a double
cast(<<real '1' ;; real '0' ;; real '0.1' ;; real '-1.2345678' ;; real '16777216' ;; real '1e-10' ;; real 'NaN' ;; real '-Infinity'>> as varchar)
cast(<<123 ;; 1234 ;; 1.5 ;; 1e0 ;; 0e0 ;; true>> as varchar(3))
cast(round(<<-0.2e0 ;; real '-0.2'>>) as varchar)
try_cast(<<123 ;; 1234>> as varchar(3))

cast(<<'12' ;; '+7' ;; '-007' ;; '' ;; ' 1' ;; '1 ' ;; '1.0' ;; '0x10' ;; '１２' ;; '-9223372036854775808' ;; '9223372036854775808' ;; cast(NULL as varchar)>> as bigint)
try_cast(<<'12' ;; '1.5' ;; '1e3' ;; '1_000' ;; '1,000' ;; '-' ;; 'é' ;; '٤٢' ;; '४२' ;; '2147483648' ;; 3e9 ;; nan() ;; 1.5>> as integer)
try_cast('1.5' as integer)
try_cast('1e3' as bigint)
try_cast('1_000' as bigint)
try_cast('yes' as boolean)
cast(<<'1.5' ;; ' 1.5 ' ;; '-.5' ;; '5.' ;; '+1E3' ;; '1d' ;; '2.5F' ;; 'NaN' ;; '-Infinity' ;; '1e400' ;; '0x1.8p1' ;; '' ;; 'abc' ;; cast(NULL as varchar)>> as double)
try_cast(<<'1.5' ;; 'nan' ;; 'inf' ;; 'infinity' ;; '+Infinity' ;; '1_0' ;; '1e' ;; '.' ;; '1,5' ;; '0x10' ;; '１' ;; '1 2' ;; '50%'>> as double)
cast(<<'0.1' ;; '1e40' ;; ' 2f' ;; 'x'>> as real)
try_cast(<<'0.1' ;; 'x'>> as real)
cast(<<'1.255' ;; '-1.255' ;; '+.5' ;; '5.' ;; '1e2' ;; '15e-3' ;; '5e-4' ;; '1000' ;; ' 1' ;; '' ;; '１.５'>> as decimal(5,2))
try_cast(<<'1.255' ;; '1_0' ;; 'NaN' ;; '999.995' ;; '0.0000000000000000000000000000000000000000001' ;; 1e9>> as decimal(5,2))
cast(<<'true' ;; 'FALSE' ;; 't' ;; 'F' ;; '1' ;; '0' ;; 'yes' ;; '' ;; cast(NULL as varchar)>> as boolean)
try_cast(<<'True' ;; ' true' ;; 'y' ;; '2' ;; 'no'>> as boolean)
try(cast(<<'1' ;; 'x'>> as bigint) + 1)
cast(<<array['1', NULL] ;; array['x']>> as array(bigint))
try_cast(<<array['1', NULL] ;; array['x']>> as array(bigint))

array[bigint '1', integer '-2', smallint '3', tinyint '4']
array[double '1.5', double precision '2', real '0.5']
boolean 'true'
row(decimal '001.50', decimal '0.0', decimal '-.5', decimal '+10', decimal '0', decimal '1.', decimal '12345678901234567890.5')
decimal '1e2'
decimal ''
SELECT cast(sum(x) as bigint), cast(avg(x) as decimal(10,2)), cast(max(x) as varchar), try_cast(min(s) as integer), cast(max(s) as double), cast(cast(sum(x) as bigint) as varchar) FROM (VALUES (1.5e0, '1x'), (1.01e0, '2')) t(x, s)
SELECT cast(x as varchar), cast(s as bigint), count(*) FROM (VALUES (1.5e0, '1'), (1.5e0, '01')) t(x, s) GROUP BY cast(x as varchar), cast(s as bigint)
SELECT CASE WHEN s <> 'x' THEN cast(s as bigint) END FROM (VALUES '1', 'x', NULL) t(s)
