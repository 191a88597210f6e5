-- Conversion functions. The casts are in the chapters of their types.
-- functions: cast try_cast typeof format format_number parse_data_size

format(<<'%s-%s' ;; '%2$s %1$s %s %<s' ;; '%s%%%n' ;; 'none' ;; '' ;; '%s %s %s' ;; '%' ;; '%q' ;; '%0$s' ;; cast(NULL as varchar)>>, 'é', 1)
format('%s', <<'' ;; NULL ;; cast(NULL as bigint) ;; true ;; -5 ;; 1.50 ;; -0.5 ;; 0.00000001 ;; 1e0 ;; 1e7 ;; 1.5e-4 ;; 0.001e0 ;; -0e0 ;; nan() ;; -infinity() ;; cast(1.1 as real) ;; JSON '{"a": 1}' ;; UUID '0f8fad5b-d9cb-469f-a165-70867728950e'>>)
format('%s', <<DATE '2025-02-03' ;; TIME '04:05:00' ;; TIME '04:05:06.780' ;; TIMESTAMP '2025-02-03 04:05:00' ;; TIMESTAMP '2025-02-03 04:05:00.123456' ;; TIMESTAMP '2025-02-03 04:05:06 Asia/Shanghai' ;; TIMESTAMP '2025-02-03 04:05:06 UTC' ;; TIMESTAMP '2025-02-03 04:05:06 -03:30' ;; INTERVAL '36' HOUR>>)
format('%s', <<array[1] ;; x'61'>>)
format(<<'[%5s]' ;; '[%-5s]' ;; '%.2s' ;; '%S' ;; '%05s' ;; '%-s' ;; '%b' ;; '%d' ;; '%c'>>, <<'aßc' ;; NULL>>)
format('[%4s]', <<'😀'>>)
format('%b %B', <<false ;; 0>>, true)
format(<<'%d' ;; '%,d' ;; '%05d' ;; '%6d' ;; '%-6d|' ;; '%+d' ;; '% d' ;; '%(d' ;; '%,010d' ;; '%x' ;; '%#06X' ;; '%o'>>, <<1234 ;; -42 ;; cast(NULL as integer)>>)
format(<<'%,d' ;; '%.2d' ;; '%f' ;; '%0d' ;; '%+x' ;; '%,,d' ;; '%c'>>, <<-9223372036854775808>>)
format('%.2f', <<1.005e0 ;; 0.125e0 ;; 2.675 ;; -0.001e0 ;; -0.001 ;; 0e0 ;; 5e-3 ;; 9.999e0 ;; 1e-7 ;; 1e20 ;; 12345678901234567890.125 ;; nan() ;; infinity() ;; cast(0.1 as real) ;; cast(NULL as double)>>)
format(<<'%f' ;; '%.0f' ;; '%#.0f' ;; '%,.2f' ;; '%9.1f' ;; '%09.1f' ;; '%+.1f%%' ;; '%(,.1f' ;; '%.6f' ;; '%e' ;; '%.1E' ;; '%g' ;; '%.3g' ;; '%d'>>, <<1234.5e0 ;; -0.25 ;; 0e0 ;; 5e-7>>)
format(<<'%tF' ;; '%1$tY%1$tm%1$td' ;; '%1$tA %1$te %1$tB %1$ty' ;; '%1$ta %1$Tb %1$tj %1$tD' ;; '%tT' ;; '%1$tH:%1$tM:%1$tS.%1$tL' ;; '%1$tl %1$tp %1$tr %1$tN' ;; '%1$tz %1$ts %1$tQ' ;; '%tc'>>, <<DATE '2025-02-03' ;; TIMESTAMP '2025-02-03 16:05:06.078' ;; TIMESTAMP '2025-02-03 04:05:06 Asia/Tokyo'>>)
format('%tR', <<TIME '04:05:06' ;; 1700000000000 ;; 'a' ;; NULL>>)
format(<<'%h'>>, 'a')  -- refused: %h
SELECT format('%s: %d of %,d (%.1f%%)', min(s), count_if(n > 1), sum(n), 100e0 * count_if(n > 1) / count(*)) FROM (VALUES ('a', 1), ('b', 2000), ('c', 1)) t(s, n)
SELECT format('%03d', n), count(*) FROM (VALUES 1, 1, NULL) t(n) GROUP BY format('%03d', n)

format_number(<<0 ;; 999 ;; 1000 ;; 1005 ;; 1125 ;; 12345 ;; 123456 ;; 999999 ;; -123456 ;; 1500000000 ;; 9223372036854775807 ;; 12.7 ;; -0.5e0 ;; 1e30 ;; nan() ;; cast(NULL as bigint)>>)
parse_data_size(<<'1B' ;; '2.5B' ;; '1.5kB' ;; '.5MB' ;; '3GB' ;; '70YB' ;; '1KB' ;; '1 MB' ;; '-1B' ;; '1' ;; 'MB' ;; '' ;; '99999999999999999YB' ;; NULL>>)
