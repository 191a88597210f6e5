-- functions: current_date current_time current_timestamp current_timezone date last_day_of_month localtime localtimestamp now
-- functions: from_iso8601_timestamp from_iso8601_timestamp_nanos from_iso8601_date at_timezone with_timezone
-- functions: from_unixtime from_unixtime_nanos to_iso8601 to_milliseconds to_unixtime date_trunc date_add date_diff
-- functions: parse_duration human_readable_seconds date_format date_parse format_datetime parse_datetime
-- functions: day day_of_month day_of_week day_of_year dow doy hour millisecond minute month quarter second
-- functions: timezone_hour timezone_minute week week_of_year year year_of_week yow
-- functions: extract

-- Literals
date '2024-2-9'
date '2023-02-29'
<<timestamp '2024-02-29' ;; timestamp '2024-02-29 7:05' ;; timestamp '1969-12-31 23:59:59.5' ;; timestamp '2024-02-29 23:59:59.123456' ;; timestamp '2024-02-29 24:00:00' ;; timestamp '2024-02-29T10:00:00' ;; timestamp ' 2024-02-29'>>
<<timestamp '2024-02-29 10:00 UTC' ;; timestamp '2024-02-29 10:00:00.12-03:30' ;; timestamp '2024-02-29 Asia/Tokyo' ;; timestamp '2024-11-03 01:30 America/New_York' ;; timestamp '2024-03-10 02:30 America/New_York' ;; timestamp '2024-02-29 10:00 Asia/Nowhere'>>
<<time '7:05' ;; time '23:59:59.999999' ;; time '24:00:00' ;; time '10:00:00.5+08:00' ;; time '10:00 -03:30' ;; time '10'>>
<<interval '3' day ;; interval '-36' hour ;; interval '+90' minute ;; interval '1.2345' second ;; interval '-0.5' second ;; interval '1.5' day ;; interval '' day ;; interval '2' year ;; interval '-14' month>>
<<interval '1-2' year to month ;; interval '-1 2:3:4.5' day to second ;; interval '1' day to hour ;; interval '1 2:3' day to hour ;; interval '2 03:04' day to minute ;; interval '90:70' minute to second ;; interval '1:30' hour to minute>>
interval -'1' day
timestamp '2024-02-29 10:00:00.123456789' -- differs: Digits beyond microseconds

-- Casts
cast(<<'2024-01-05' ;; '2024-1-5' ;; ' 2024-01-05 ' ;; '24-1-5' ;; '+2024-01-05' ;; '2024-02-30' ;; '2024-13-01' ;; '0000-00-00' ;; '2024-01-05 10:00:00' ;; '2024-01-05T10:00:00' ;; '2024/01/05' ;; '20240105' ;; '2024-01' ;; '' ;; 'infinity' ;; '２０２４-01-05' ;; cast(null as varchar)>> as date)
try_cast(<<'2024-01-05' ;; '2024-02-30' ;; '2024-01-05 10:00:00' ;; ''>> as date)
cast(<<'2024-01-05' ;; '2024-01-05 10:11:12' ;; ' 2024-1-5 1:2 ' ;; '2024-12-31 23:59:59.9995' ;; '1960-01-01 00:00:00.0005' ;; '2024-01-05 10:00:00.00049999999' ;; '2024-01-05 10:00:00+08:00' ;; '2024-01-05 10:00:00Z' ;; '2024-01-05 Asia/Tokyo' ;; '2024-01-05T10:00:00' ;; '2024-01-05 10' ;; '2024-01-05 24:00:00' ;; '2024-01-05 10:00:60' ;; '2024-01-05 10:00:00.' ;; '2024-01-05 10:00:00 junk' ;; '2023-02-29 10:00:00' ;; 'epoch' ;; '' ;; cast(null as varchar)>> as timestamp)
try_cast(<<'2024-01-05 10:11:12.5' ;; '2024-01-05T10:00:00Z' ;; '2024-01-05 10:00 Asia/Nowhere' ;; '1704448800'>> as timestamp)
cast(<<'2024-01-05 10:11:12.5' ;; '2024-01-05 10:11:12.1234565'>> as timestamp(6))
cast(<<'2024-01-05 10:11:12.5' ;; '1960-01-05 10:11:12.499'>> as timestamp(0))
cast(<<'2024-01-05' ;; '2024-01-05 10:00:00.1235Z' ;; '2024-01-05 10:00:00+08' ;; '2024-01-05 10:00 -0330' ;; '2024-03-10 02:30 America/New_York' ;; '2024-10-27 02:30 Europe/Berlin' ;; '2024-01-05T10:00:00Z' ;; cast(null as varchar)>> as timestamp with time zone)
cast(<<'1:2' ;; '23:59:59.9999' ;; '10:00:00+08:00' ;; ' 10:00:00' ;; '10' ;; cast(null as varchar)>> as time)
cast(<<'10:00' ;; '10:00:00.12345 -03:30' ;; '10:00:00+0800' ;; '10:00+15:00' ;; cast(null as varchar)>> as time with time zone)
cast(<<date '2024-02-29' ;; timestamp '1969-12-31 23:59:59.9995' ;; timestamp '2024-02-29 23:59:59.5555 Asia/Tokyo' ;; cast(null as timestamp with time zone)>> as timestamp)
cast(<<date '2024-02-29' ;; timestamp '1969-12-31 23:59:59.5' ;; timestamp '2024-02-29 23:59:59.5555 Asia/Tokyo' ;; cast(null as timestamp)>> as timestamp(0) with time zone)
cast(<<timestamp '1969-12-31 23:59:59.999999' ;; timestamp '2024-02-29 00:30 Asia/Tokyo'>> as date)
date(<<'2024-02-29' ;; '2024-02-29 10:00:00' ;; date '2024-02-29' ;; timestamp '2024-02-29 23:59:59.999' ;; timestamp '2024-02-29 23:30 -08:00'>>)
cast(<<time '23:59:59.95' ;; time '10:00:00.44+08:00' ;; timestamp '2024-02-29 10:11:12.55' ;; timestamp '2024-07-01 10:11:12 America/New_York'>> as time(1))
cast(<<time '23:59:59.95' ;; time '10:00:00.44+08:00' ;; timestamp '2024-02-29 10:11:12.55' ;; timestamp '2024-07-01 10:11:12 America/New_York'>> as time(1) with time zone)
cast(cast(<<time '10:11:12' ;; time '01:11:12+08:00'>> as timestamp) as time)
cast(cast(<<time '10:11:12' ;; time '01:11:12+08:00'>> as timestamp with time zone) as time with time zone)
cast(<<date '0987-06-05' ;; timestamp '2024-02-29 10:00' ;; timestamp '2024-02-29 10:00:00.000' ;; timestamp '1969-02-28 10:00:00.12' ;; timestamp '2024-02-29 10:00:00.120000000' ;; timestamp '2024-02-29 10:00:00.5 Asia/Tokyo' ;; timestamp '2024-02-29 10:00 +00:00' ;; time '7:05' ;; time '07:05:00.10-03:30' ;; cast(null as timestamp) ;; cast(null as timestamp with time zone)>> as varchar)
cast(<<interval '-1 2:3:4.5' day to second ;; interval '100' hour ;; interval '-14' month ;; interval '0' year ;; cast(null as interval day to second)>> as varchar)
cast(<<from_unixtime(1700000000000) ;; date(from_unixtime(1700000000000)) ;; date '0000-01-01' ;; date '-0044-03-15'>> as varchar)
cast(<<date '2024-02-29' ;; timestamp '2024-02-29 10:00'>> as varchar(10))
to_iso8601(<<date '2025-02-03' ;; timestamp '2024-02-29 10:00' ;; timestamp '2024-02-29 10:00:00.120' ;; timestamp '2024-02-29 10:00:00.12 Europe/London' ;; timestamp '2024-02-29 10:00 -03:30' ;; from_unixtime(1.5) ;; cast(null as timestamp)>>)

-- Comparisons
<<timestamp '2024-01-01 08:00 +08:00' ;; timestamp '2024-01-01 00:00:00.001' ;; date '2024-01-01'>> = <<timestamp '2024-01-01 00:00 UTC' ;; date '2024-01-01'>>
<<timestamp '2024-01-01 07:00 Asia/Shanghai'>> between date '2023-12-31' and timestamp '2023-12-31 23:00'
<<time '10:00+01:00' ;; time '09:00' ;; time '09:30+01:00'>> = time '09:00+00:00'
<<interval '24' hour ;; interval '25' hour>> > interval '1' day
coalesce(<<cast(null as timestamp) ;; timestamp '2024-01-01 10:00:00.12'>>, <<date '2024-01-01' ;; timestamp '2024-01-01 10:00 +08:00'>>)

-- Clocks
typeof(<<now() ;; current_timestamp ;; current_timestamp(6) ;; localtimestamp ;; localtimestamp(0) ;; current_time ;; current_time(1) ;; localtime ;; localtime(6) ;; current_date>>)
now() = current_timestamp and localtimestamp(3) = now() and current_date = date(now()) and localtime = cast(now() as time) and current_time = localtime
date_diff('hour', now() - interval '1' day, now())
current_timezone()

-- Operators
<<date '2024-01-31' ;; timestamp '2024-01-31 23:00' ;; timestamp '2024-03-09 12:00:00.1234 America/New_York' ;; time '23:00' ;; time '23:00+08:00'>> + <<interval '1' day ;; interval '90.5' second>>
<<date '2024-03-31' ;; timestamp '2024-03-31 23:00' ;; timestamp '2024-03-31 01:00 America/New_York' ;; cast(null as timestamp with time zone)>> - <<interval '1' month ;; interval '48' hour>>
<<interval '1' year ;; interval '-1' day>> + <<date '2024-02-29' ;; timestamp '2024-02-29 10:00'>>
<<time '00:30' ;; time '00:30-03:30'>> - interval '25' hour
date '2024-01-01' + cast(null as interval day to second)
<<timestamp '2024-03-01 00:00:00.0006' ;; timestamp '2024-01-01 00:00:00.0005' ;; timestamp '2024-03-11 00:00 America/New_York'>> - <<timestamp '2024-02-28 12:00' ;; date '2024-02-28' ;; timestamp '2024-03-10 00:00 America/New_York'>>
<<time '00:00:00.0006' ;; time '00:00+08:00'>> - time '10:00'
date '2024-03-01' - date '2024-02-01' -- differs: date - date
day(<<date '2024-03-01'>> - date '2024-01-01')
interval '1' day + <<interval '-25' hour>> - interval '1.5' second
-(interval '1' year + <<interval '1' month>> - interval '3' month)
<<interval '1' day ;; interval '-7' month>> * <<3 ;; 0.33 ;; nan() ;; cast(null as bigint)>>
<<2 ;; 1.5e0>> * <<interval '1' second ;; interval '1' year>>
<<interval '1' second ;; interval '-10' month>> / <<3 ;; 0>>

-- Zones
at_timezone(timestamp '2024-07-01 00:00 UTC', <<'UTC' ;; 'GMT' ;; 'Z' ;; 'Etc/UTC' ;; '-00:00' ;; '+08:00' ;; '+8' ;; '-0330' ;; '+00:30' ;; '+14:00' ;; 'UTC+8' ;; 'GMT-05:00' ;; 'Etc/GMT-8' ;; 'Asia/Kathmandu' ;; 'America/Argentina/Buenos_Aires' ;; 'US/Pacific' ;; 'PRC' ;; 'CET' ;; 'utc' ;; 'Asia/ShangHai' ;; 'Asia/Nowhere' ;; 'PST' ;; '+8:00' ;; '+14:01' ;; '' ;; cast(null as varchar)>>)
<<timestamp '2024-02-29 23:00:00.5' ;; timestamp '2024-02-29 23:00 Asia/Tokyo' ;; time '23:00' ;; time '01:00+09:00'>> at time zone <<'Asia/Shanghai' ;; interval '-210' minute>>
timestamp '2024-02-29 23:00' at time zone <<interval '30' second ;; interval '15' hour>>
with_timezone(<<timestamp '2024-03-10 02:30' ;; timestamp '2024-03-10 12:00' ;; timestamp '2024-11-03 01:30' ;; timestamp '2024-11-03 02:00:00.123456' ;; cast(null as timestamp)>>, <<'America/New_York' ;; '+08:00'>>)
to_unixtime(with_timezone(<<timestamp '2024-10-27 02:30' ;; timestamp '2024-03-31 02:30'>>, 'Europe/Berlin'))
array[timezone_hour(<<timestamp '2024-07-01 00:00 America/St_Johns' ;; timestamp '2024-07-01 00:00' ;; time '10:00+05:45'>>)]
timezone_minute(<<timestamp '2024-07-01 00:00 America/St_Johns' ;; time '10:00+05:45'>>)
extract(timezone_hour from timestamp '2024-01-01 00:00 Asia/Shanghai')

-- Fields
transform(array[<<date '2021-01-03' ;; timestamp '2024-12-30 23:59:59.999' ;; timestamp '2025-01-01 00:30:05.25 Asia/Kolkata' ;; timestamp '1969-12-31 23:59:59.9996' ;; cast(null as timestamp)>>], t -> array[year(t), quarter(t), month(t), week(t), week_of_year(t), day(t), day_of_month(t), day_of_week(t), dow(t), day_of_year(t), doy(t), year_of_week(t), yow(t), hour(t), minute(t), second(t), millisecond(t)])
transform(array[<<time '23:04:05.6789' ;; time '23:04:05.6-03:30' ;; interval '-2 03:04:05.678' day to second ;; interval '100000' second>>], t -> array[hour(t), minute(t), second(t), millisecond(t)])
array[day(<<interval '-50' hour>>), year(<<interval '-26' month>>), month(<<interval '-26' month>>)]
transform(array[<<timestamp '2023-01-01 10:11:12'>>], t -> array[extract(year from t), extract(quarter from t), extract(month from t), extract(week from t), extract(day from t), extract(day_of_month from t), extract(dow from t), extract(day_of_week from t), extract(doy from t), extract(yow from t), extract(year_of_week from t), extract(hour from t), extract(minute from t), extract(second from t)])
last_day_of_month(<<date '2024-02-01' ;; timestamp '2100-02-28 10:00' ;; timestamp '2024-03-01 00:30 +08:00' ;; cast(null as date)>>)

-- Unix time
from_unixtime(<<0 ;; 1700000000 ;; 1700000000123 / 1000.0 ;; 1.0005e0 ;; -1.0005e0 ;; nan() ;; 1e18 ;; infinity() ;; cast(null as bigint)>>)
from_unixtime(<<1710054000 ;; cast(null as double)>>, <<'America/New_York' ;; '+05:30'>>)
from_unixtime(86400, <<8 ;; -3 ;; 0 ;; 15>>, <<0 ;; 30>>)
from_unixtime_nanos(<<1700000000123456000 ;; -1000 ;; 1999.6 ;; cast(null as bigint)>>)
from_unixtime_nanos(1700000000123456789) -- differs: Digits beyond microseconds
to_unixtime(<<date '2024-02-29' ;; timestamp '1969-12-31 23:59:59.5' ;; timestamp '1970-01-01 08:00:00.123456 +08:00' ;; cast(null as timestamp)>>)
to_milliseconds(<<interval '-1.5' second ;; interval '400' day ;; timestamp '2024-03-01 00:00' - timestamp '2024-02-01 00:00:01'>>)

-- Truncation, addition and difference
date_trunc(<<'millisecond' ;; 'second' ;; 'minute' ;; 'hour' ;; 'DAY' ;; 'week' ;; 'month' ;; 'quarter' ;; 'year' ;; 'fortnight' ;; cast(null as varchar)>>, <<timestamp '1969-11-30 23:59:59.123456' ;; timestamp '2024-11-03 23:44:55.5 America/St_Johns'>>)
date_trunc(<<'day' ;; 'week' ;; 'quarter' ;; 'hour'>>, <<date '2023-01-01' ;; from_unixtime(1700000000)>>)
date_trunc(<<'hour' ;; 'day'>>, <<time '10:11:12.5' ;; time '10:11:12+05:30' ;; timestamp '2018-11-04 12:00 America/Sao_Paulo' ;; cast(null as timestamp with time zone)>>)
to_unixtime(date_trunc(<<'hour' ;; 'day'>>, from_unixtime(<<1730611800 ;; 1730615400>>, <<'America/New_York' ;; 'America/Havana'>>)))
date_add(<<'millisecond' ;; 'second' ;; 'minute' ;; 'hour' ;; 'Day' ;; 'week' ;; 'month' ;; 'quarter' ;; 'year' ;; 'decade'>>, <<-1 ;; 601>>, timestamp '2024-03-31 23:59:59')
date_add(<<'day' ;; 'week' ;; 'month' ;; 'year' ;; 'hour'>>, -1, date '2024-02-29')
date_add('day', <<cast(null as integer) ;; 1>>, <<date '2024-02-29' ;; cast(null as date)>>)
date_add(<<'hour' ;; 'day' ;; 'month'>>, <<1 ;; 24>>, <<timestamp '2024-03-09 02:30:00.123456 America/New_York' ;; timestamp '2024-10-26 02:30 Europe/Berlin'>>)
to_unixtime(date_add('day', <<-1 ;; 1>>, from_unixtime(<<1730700000 ;; 1730523600>>, 'America/New_York')))
date_add(<<'millisecond' ;; 'hour' ;; 'day'>>, -2600, <<time '00:00:01' ;; time '00:00:01.5+08:00'>>)
date_add(<<'millisecond' ;; 'second'>>, <<3000000000>>, <<timestamp '1970-01-01 00:00:00.000' ;; from_unixtime(0)>>)
date_diff(<<'millisecond' ;; 'second' ;; 'minute' ;; 'hour' ;; 'day' ;; 'week' ;; 'month' ;; 'quarter' ;; 'YEAR' ;; 'dd'>>, timestamp '2024-02-29 12:00:00.0009', <<timestamp '2025-02-28 12:00' ;; timestamp '2022-11-30 12:00:00.001'>>)
date_diff(<<'day' ;; 'month' ;; 'year' ;; 'hour'>>, <<date '2024-01-31' ;; date '2020-02-29'>>, <<date '2024-02-29' ;; date '2023-02-28'>>)
date_diff('day', <<date '2024-01-01' ;; cast(null as date)>>, <<timestamp '2024-01-02 23:59:59' ;; from_unixtime(1700000000)>>)
date_diff(<<'hour' ;; 'day' ;; 'month'>>, <<timestamp '2024-03-01 00:00 America/New_York' ;; timestamp '2024-03-01 05:00 UTC'>>, timestamp '2024-04-01 00:00 America/New_York')
date_diff(<<'millisecond' ;; 'hour' ;; 'day'>>, <<time '10:30:00.0009' ;; time '00:00+08:00'>>, time '01:00')

-- Sequences
sequence(date '2024-02-28', <<date '2024-03-01' ;; date '2024-02-26' ;; date '2024-02-28' ;; date '2064-01-01' ;; cast(null as date)>>)
sequence(date '2024-01-31', <<date '2024-04-30' ;; date '2023-12-01'>>, <<interval '30' day ;; interval '-1' month ;; interval '1' month ;; interval '12' hour ;; interval '0' day>>)
sequence(timestamp '2024-01-31 10:00', <<timestamp '2024-03-31 09:59:59.5' ;; date '2024-01-01'>>, <<interval '500' hour ;; interval '1' month ;; interval '-20' day ;; interval '1' second>>)
cast(sequence(date '2024-01-31', date '2024-03-31', interval '1' month)[3] as varchar)

-- Writing by a pattern
date_format(<<timestamp '2021-01-03 00:04:05.123456' ;; timestamp '2024-12-30 13:59:59.9996' ;; timestamp '2024-12-31 23:59:59.9996 Asia/Tokyo' ;; date '0987-06-05' ;; cast(null as timestamp)>>, <<'%Y-%m-%d %H:%i:%s' ;; '%a %b %c %e %f %h %I %j %k %l %M %p %r %S %T %v %W %x %y' ;; '%Y年%%%q''%'>>)
date_format(timestamp '2024-01-07 00:04:05', <<'%D' ;; '%u' ;; '%w' ;; '' ;; 'yyyy-MM-dd' ;; cast(null as varchar)>>)
date_format(timestamp '2025-12-29 15:04:05', '%x-%v')
format_datetime(timestamp '2025-12-02 15:04:05', <<'YYYY-MM-dd' ;; 'yyyy-MM-dd''T''HH:mm' ;; 'xxxx-ww' ;; 'h ''o''''clock'' a, 100%' ;; 'yyyy''ab' ;; 'yyyy-MM-ddTHH' ;; 'HH:mm Z' ;; '' ;; 'yyyy年M月d日'>>)
format_datetime(<<timestamp '2021-01-03 00:04:05.0996' ;; timestamp '2024-12-30 12:59:59.9996 Asia/Tokyo' ;; date '2024-09-09' ;; cast(null as timestamp with time zone)>>, <<'G C Y YY x xx w ww e E EEEE y yy yyyyy D DD DDD M MM MMM MMMM d dd ddd a K KK h hh H HH k kk m mm s ss S SS SSS SSSSSS' ;; 'G'>>)
format_datetime(<<timestamp '2024-07-07 00:04 America/New_York' ;; timestamp '2024-01-07 00:04 Europe/Berlin' ;; timestamp '2024-01-07 00:04 Asia/Shanghai' ;; timestamp '2024-07-07 00:04 -03:30' ;; from_unixtime(0)>>, <<'z zzzz Z ZZ ZZZ'>>)
format_datetime(timestamp '2024-01-07 00:04 Asia/Singapore', 'z') -- differs: Names of zones
to_char(<<timestamp '2024-01-07 15:04:05' ;; timestamp '2024-01-07 00:04:05 +08:00' ;; date '2024-01-07'>>, <<'yyyy/mm/dd hh hh24:mi:ss yy;,.-' ;; 'YYYY' ;; 'yyyy x'>>)

-- Reading by a pattern
date_parse(<<'2024-02-29 23:59:59' ;; '2024-2-9 1:2:3' ;; '24-02-29 00:00:00' ;; '2023-02-29 00:00:00' ;; '2024-02-29 24:00:00' ;; '2024-02-29 23:59:60' ;; '2024-02-29' ;; '2024-02-29  23:59:59' ;; ' 2024-02-29 23:59:59' ;; '2024-02-29 23:59:59.0' ;; '' ;; cast(null as varchar)>>, '%Y-%m-%d %H:%i:%s')
date_parse(<<'20240229' ;; '2024029' ;; '202411' ;; '20241301' ;; '202402290'>>, <<'%Y%m%d'>>)
date_parse(<<'1/5/69' ;; '01/05/70' ;; '1/5/24' ;; '1/5/2024' ;; '1/5/4'>>, '%m/%d/%y')
date_parse(<<'10:11:12.5' ;; '10:11:12.123999' ;; '10:11:12.123456789' ;; '10:11:12.'>>, '%T.%f')
date_parse(<<'5 Jan 2024 12:30 AM' ;; '05 january 2024 12:30 pm' ;; '5 SEP 2024 1:30 PM' ;; '5 Sept 2024 1:30 PM' ;; '5 Jan 2024 13:30 PM'>>, <<'%e %b %Y %l:%i %p' ;; '%d %M %Y %h:%i %p'>>)
date_parse(<<'2024-53' ;; '2020-53' ;; '2021-01' ;; '2024-366'>>, <<'%x-%v' ;; '%Y-%v' ;; '%Y-%j'>>)
date_parse(<<'02-29' ;; '12-11'>>, <<'%m-%d' ;; '%h-%i' ;; '%Y-%m' ;; '%U' ;; cast(null as varchar)>>)
date_parse(<<'Monday 2024-01-05' ;; 'Fri 2024-01-05'>>, '%W %Y-%m-%d')
date_parse(<<'2024-01-05T10:00:00Z' ;; '2024-01-05t10:00:00z'>>, '%Y-%m-%dT%H:%i:%sZ')
date_parse('2024年1月5日', '%Y年%m月%d日')
try(date_parse(<<'2024-02-29' ;; '2024-02-30' ;; 'n/a'>>, '%Y-%m-%d'))
try(parse_datetime(<<'2024-02-29' ;; '24-2-29' ;; ''>>, 'yyyy-MM-dd'))
parse_datetime(<<'01/03/2024 05:06:07.089' ;; '1/3/2024 5:6:7.5' ;; '01/03/2024 05:06:07.0891' ;; '31/04/2024 05:06:07.089' ;; cast(null as varchar)>>, <<'dd/MM/yyyy HH:mm:ss.SSS'>>)
parse_datetime(<<'2024-01-05T10:00:00Z' ;; '2024-01-05T10:00:00+0800' ;; '2024-01-05T10:00:00-03:30' ;; '2024-01-05T10:00:00+08' ;; '2024-01-05T10:00:00+15:00' ;; '2024-01-05T10:00:00'>>, 'yyyy-MM-dd''T''HH:mm:ssZ')
parse_datetime(<<'2024-07-01 02:30 Asia/Tokyo' ;; '2024-03-10 02:30 America/New_York' ;; '2024-07-01 02:30 UTC' ;; '2024-07-01 02:30 PDT' ;; '2024-07-01 02:30 Asia/Nowhere'>>, <<'yyyy-MM-dd HH:mm ZZZ' ;; 'yyyy-MM-dd HH:mm z'>>)
parse_datetime(<<'240105' ;; '990105' ;; '20240105'>>, <<'yyMMdd' ;; 'YYYYMMdd' ;; 'HHmmss'>>)
parse_datetime(<<'5.1.24' ;; '5.1.2024'>>, <<'d.M.yy' ;; 'd.M.y'>>)
parse_datetime('Fri, 05 Jan 2024 10:11:12 +0100', 'EEE, dd MMM yyyy HH:mm:ss Z')
parse_datetime(<<'2020-W53-7 24' ;; '2021-W01-1 0'>>, <<'xxxx-''W''ww-e k' ;; 'xxxx-''W''ww-e K'>>)
to_timestamp(<<'2024/01/05 13:04:05' ;; '2024/1/5 1:4:5' ;; '2024-01-05'>>, <<'yyyy/mm/dd hh24:mi:ss' ;; 'yyyy/mm/dd hh:mi:ss'>>)
to_timestamp(<<'0' ;; '12'>>, 'hh')
to_date(<<'2024-01-05' ;; '69-1-5' ;; '2024-02-30' ;; cast(null as varchar)>>, <<'yyyy-mm-dd' ;; 'yy-mm-dd'>>)

-- ISO 8601 and durations
from_iso8601_timestamp(<<'2024-01-05' ;; '2024-01-05T10:11' ;; '2024-01-05T10:11:12.9999Z' ;; '2024-01-05T10:11:12+08:00' ;; '2024-01-05T10:11:12-0330' ;; '2024' ;; '2024-W02-3T10' ;; '2024-005T10.5+08' ;; 'T10:00' ;; '2024-1-5T1:2:3,45' ;; '2024-01-05T' ;; '2024-01-05 10:00' ;; '2024-01-05Z' ;; '2024-01-05T24:00' ;; '2024-02-30T10:00' ;; '20240105' ;; '' ;; cast(null as varchar)>>)
from_iso8601_date(<<'2024-02-29' ;; '2024-2' ;; '2020-W53' ;; '2024-W02-7' ;; '2024-060' ;; '2023-02-29' ;; '2024-01-05T10:00' ;; '' ;; cast(null as varchar)>>)
from_iso8601_timestamp_nanos(<<'2024-01-05T10:00' ;; '2024-01-05T10:00:00.123456Z' ;; '2024-01-05T10:00:00-03:30' ;; '2024-01-05T10:00:00+08:00[Asia/Tokyo]' ;; '2024-01-05' ;; '2024-01-05T10:00:00+08' ;; cast(null as varchar)>>)
parse_duration(<<'1.5 d' ;; '36h' ;; ' 2.25m ' ;; '1.0005s' ;; '7ms' ;; '500us' ;; '499999ns' ;; '-1s' ;; '1 day' ;; '' ;; cast(null as varchar)>>)
human_readable_seconds(<<0 ;; 1 ;; -61.5 ;; 3600 ;; 1e7 ;; 694861 ;; nan() ;; cast(null as double)>>)

-- Combined, and with NULL as a literal
date_format(date_add('hour', 8, <<timestamp '2024-01-31 20:00:00.000'>>), '%Y-%m-%d')
date_diff('day', date(<<'2024-01-01'>>), date(from_unixtime(<<1706745600123>> / 1000)))
cast(date_trunc('week', date_parse(<<'20240131'>>, '%Y%m%d')) as date) + interval '6' day
date_add('day', -day_of_week(<<date '2024-01-31'>>) + 1, date '2024-01-31')
floor(to_unixtime(<<timestamp '2024-01-31 20:00:07'>>) / 300) * 300
format_datetime(from_unixtime(cast(<<'1706745600'>> as bigint)) at time zone 'Asia/Shanghai', 'yyyy-MM-dd HH:mm:ss')
substr(cast(<<timestamp '2024-01-31 20:00:07.1'>> as varchar), 1, 10)
date_trunc('month', <<date '2024-01-31'>>) + interval '1' month - interval '1' day
date_format(null, '%Y')
format_datetime(null, 'yyyy')
date_parse(null, '%Y')
date_parse('2024', null)
from_unixtime(null)
to_unixtime(null)
date(null)
cast(null as timestamp with time zone)
cast(null as interval day to second)
date_add('day', null, date '2024-01-01')
date_diff('day', null, date '2024-01-01')
date_diff('day', timestamp '2024-01-01 00:00', null)
date_trunc(null, date '2024-01-01')
from_iso8601_timestamp(null)
at_timezone(now(), null)
date '2024-01-01' + null
interval '1' day * null
now() > null
greatest(<<date '2024-01-01'>>, timestamp '2023-01-01 10:00')
least(timestamp '2024-01-01 08:00 +09:00', <<timestamp '2024-01-01 00:00 UTC'>>)
<<date '2024-01-01'>> in (date '2024-01-01', timestamp '2024-01-02 00:00')
case when <<1>> = 1 then date '2024-01-01' else from_unixtime(0) end
nullif(<<from_unixtime(0)>>, timestamp '1970-01-01 00:00')
transform(sequence(0, 2), n -> date_format(date_add('day', n, <<date '2024-02-28'>>), '%m/%d'))
transform(array['2024-01-01', 'x'], s -> try(date_parse(s, '%Y-%m-%d')))
transform(array[0, 86400], n -> transform(array['UTC', 'Asia/Tokyo'], z -> hour(from_unixtime(n, z))))
array_max(array[from_unixtime(5), from_unixtime(1, 'Asia/Tokyo')])
cardinality(sequence(date '2024-01-01', date '2024-12-31', interval '7' day))
sequence(date '2024-01-01', date '2024-01-02', interval '1' day)
sequence(date '2024-01-31', date '2026-01-30', interval '1' year)
extract(hour from <<timestamp '2024-01-02 05:00'>> - timestamp '2024-01-01 00:00')
extract(day from <<date '2024-01-05'>> - date '2024-01-01')
to_milliseconds(<<date '2024-01-05'>> - date '2024-01-01')
cast(date_format(<<timestamp '2024-01-31 20:00'>>, '%Y%m%d') as integer)
date_parse(cast(<<20240131>> as varchar), '%Y%m%d')
concat(cast(year(<<date '2024-05-05'>>) as varchar), '-Q', cast(quarter(date '2024-05-05') as varchar))
timestamp '2024-01-01 10:00' at time zone 'UTC' at time zone 'Asia/Shanghai'
timestamp '2024-01-01 10:00' at time zone 'Asia/Shanghai' + interval '1' hour
date '2024-01-01' - interval '1' day * <<3>>
date '2024-01-01' + interval '1' day - 2 * interval '1' month
timestamp '2024-01-01 10:00' - interval '1' day + interval '2' hour
cast(<<'2024-01-01'>> || ' 23:59:59' as timestamp)
cast(cast(<<'2024-01-01 10:00:00.000'>> as timestamp) as date)
date_diff('second', date_trunc('day', <<from_unixtime(1700000000.5)>>), from_unixtime(1700000000.5))
date_add('day', 1, date_add('month', 1, date_trunc('month', date_add('hour', 8, date_trunc('hour', from_unixtime(<<1700000000>>, 'Asia/Tokyo'))))))
date_add('day', tinyint '1', date '2024-01-01')
to_iso8601(from_iso8601_timestamp(<<'2024-01-01T10:00:00.000+08:00'>>) at time zone 'UTC')
date_parse(<<'2024-01-01 10:00:00.123'>>, '%Y-%m-%d %H:%i:%s.%f')
parse_datetime(<<'2024-01-01 10:00:00 +0800'>>, 'yyyy-MM-dd HH:mm:ss Z')
parse_datetime('Jan 5, 2024 3:04 PM', 'MMM d, yyyy h:mm a')
date_parse('2024-01-05 03:04:05 PM', '%Y-%m-%d %r')
date_parse('2024-01-05 12', '%Y-%m-%d %h')
date_parse('05-May-24', '%d-%b-%y')
date_parse('31/Jan/2024:10:00:00', '%d/%b/%Y:%T')
date_format(timestamp '2024-01-01 10:00', 'x')
cast(timestamp '2024-01-01 10:00:00' as timestamp without time zone)
cast(array['2024-01-01'] as array(date))
cast(timestamp '2024-01-01 10:00:00.123' as timestamp(9))
week(date '2024-12-31') + year_of_week(date '2024-12-31')
cast(date '9999-12-31' + interval '1' day as varchar)
from_unixtime(real '1700000000')
interval '1' hour between interval '59' minute and interval '1' day
interval '1' year = interval '12' month
interval + '3' month
cast(time '10:00' as varchar) || 'x'
typeof(current_date - interval '1' day)
typeof(now() - now())

-- In queries
SELECT d, lag(d) over (order by d), date_diff('day', lag(d) over (order by d), d), date_add('day', -row_number() over (order by d), d), date_format(max(d) over (), '%d') FROM (VALUES date '2024-01-01', date '2024-01-03') v(d)
SELECT date_format(t, '%Y-%m'), count(distinct date(t)), try(date_parse(max(cast(date(t) as varchar)), '%Y-%m-%d')), format_datetime(min(t) at time zone 'Asia/Tokyo', 'e k Z') FROM (VALUES timestamp '2024-01-01 10:00', timestamp '2024-01-02 10:00') v(t) GROUP BY date_format(t, '%Y-%m')
SELECT count(*) over (order by d range between interval '1' day preceding and current row) FROM (VALUES date '2024-01-01', date '2024-01-02', date '2024-01-04') v(d)
SELECT count(distinct t) FROM (VALUES timestamp '2024-01-01 08:00 +08:00', timestamp '2024-01-01 00:00 UTC') v(t) -- differs: equal items
SELECT date_parse(s, '%Y%m%d'), cast(s2 as date), count(*) FROM (VALUES ('20240101', '2024-01-01')) v(s, s2) GROUP BY date_parse(s, '%Y%m%d'), cast(s2 as date)
SELECT date_parse(text, '%Y%m%d'), date_trunc(unit, from_unixtime(n, name)) FROM (VALUES ('20240101', 'day', 5, 'Asia/Tokyo')) v(text, unit, n, name)
SELECT date_trunc('day', at_timezone(t, z)), count(*) FROM (VALUES (timestamp '2024-01-01 20:00', 'Asia/Shanghai'), (timestamp '2024-01-01 21:00', 'Asia/Shanghai'), (timestamp '2024-01-01 21:00', '-05:00'), (timestamp '2024-01-01 21:00', null)) AS v(t, z) GROUP BY date_trunc('day', at_timezone(t, z))
SELECT date_diff('day', min(t), max(t)), date_add('month', count(*), max(t)), max(t) - interval '1' day, hour(max(t)), cast(max(t) as varchar) FROM (SELECT from_unixtime(n) t FROM (VALUES 0, 1700000000, null) AS v(n))
SELECT try_cast(s as date), try_cast(s as timestamp) FROM (VALUES '2024-01-05', '2024-01-05 10:00', 'x', null, '2024-02-30') AS v(s)
SELECT date(from_unixtime(n, '+08:00')), count(*) FROM (VALUES 0, 57600, 57601) AS v(n) GROUP BY date(from_unixtime(n, '+08:00')) ORDER BY date(from_unixtime(n, '+08:00'))
date_add('days', 1, date '2024-03-01')  -- differs: queries that Trino refuses
