-- FROM moments
year(d), quarter(d), month(d), day(d), dayofmonth(t), dayofyear(d), dayofweek(d), weekday(d), weekofyear(d), weekofyear(t)
hour(t), minute(t), second(t), hour(d), year('2020-05-06'), dayname(d), monthname(d), last_day(d), last_day(t)
extract(YEAR FROM d), extract(week FROM t), extract(DOW FROM d), extract(dow_iso FROM d), extract(doy FROM d), extract(YEAROFWEEK FROM t), extract(SECOND FROM t)
date_part('hour', t), date_part('MONTH', d), datepart('min', t)
extract(era FROM d)
date_trunc('YEAR', t), date_trunc('quarter', t), date_trunc('mm', t), date_trunc('week', t), date_trunc('dd', t), date_trunc('hour', t), date_trunc('minute', t), date_trunc('second', t), date_trunc('millisecond', t)
date_trunc('week', d), trunc(d, 'MM'), trunc(t, 'year'), trunc(d, 'week'), trunc(d, 'quarter')
trunc(d, 'day') -- refused
date_add(d, n), date_sub(d, n), date_add(t, 1), dateadd(d, 1), add_months(d, n), add_months(t, 1), date_add('2020-01-01', n)
date_add(d, 1L)
date_add(d, '1')
d + n, d - n, n + d, d - DATE '2020-01-01', t - u, t - d
t + 1
datediff(d, u), date_diff(t, '2020-01-01'), months_between(t, u), months_between(d, u, false)
timestampdiff(YEAR, t, u) AS year, timestampdiff(QUARTER, t, u) AS quarter, timestampdiff(MONTH, t, u) AS month, timestampdiff(WEEK, t, u) AS week, timestampdiff(DAY, t, u) AS day, timestampdiff(HOUR, t, u) AS hour, timestampdiff(SECOND, t, u) AS second, timestampdiff(MILLISECOND, t, u) AS millisecond
datediff(MINUTE, d, u), timestampdiff(day, u, t)
timestampadd(MONTH, n, t), dateadd(HOUR, n, d), timestampadd(WEEK, 1, t), date_add(YEAR, n, t)
t + INTERVAL 1 DAY, t - INTERVAL 90 MINUTES, t + INTERVAL '1' MONTH, INTERVAL 1 YEAR + t, t + INTERVAL '2 hours 3 seconds'
d + INTERVAL 1 DAY, d + INTERVAL 1 HOUR, d + INTERVAL 1 MONTH, d + INTERVAL 2 WEEKS
d - INTERVAL 7 DAYS AS a, d - INTERVAL 1 YEAR AS b, d - INTERVAL 24 HOURS AS c
INTERVAL 1 DAY 2 HOURS, INTERVAL -1.5 SECONDS, INTERVAL 1 YEAR 2 MONTHS, INTERVAL 5 MINUTES, INTERVAL '-3' DAY, INTERVAL 10 MILLISECONDS
INTERVAL 1 MONTH 1 DAY
INTERVAL 1 HOUR * n, n * INTERVAL 1 MONTH, INTERVAL 1 DAY + INTERVAL 1 MINUTE, t - u > INTERVAL 1 DAY
(t - u) / INTERVAL 1 HOUR
d - INTERVAL 7 DAYS, INTERVAL 1 DAY + d, d - INTERVAL 1 YEAR, d - INTERVAL 1 HOUR, date_sub(d, '2')
current_date = current_date(), current_timestamp = now(), curdate() = date(current_timestamp())
timestampadd(hour, 1, t) > '2020', timestampdiff(minute, t, u), dateadd(day, 1, t), datediff(day, t, u)
CAST(t AS TIMESTAMP_NTZ) + INTERVAL 1 HOUR, date_trunc('day', CAST(t AS TIMESTAMP_NTZ)), CAST(t AS TIMESTAMP_NTZ) - u, hour(CAST(t AS TIMESTAMP_NTZ))
'2020-01-01' + INTERVAL 1 DAY -- refused
t - '2020-01-01', '2020-01-01' - d
d + NULL AS a, t + NULL AS b, d - NULL AS c -- refused
year(NULL), date_format(NULL, 'y'), to_date(NULL), datediff(NULL, d), date_trunc('day', '2020-01-01 10:00')
to_date(20240229, 'yyyyMMdd'), to_date(20240229 + 0 * n, 'yyyyMMdd')
to_date(2024)
unix_timestamp(20240229, 'yyyyMMdd')
d = '2024-02-29', t > '2021-01-03', d < t, t BETWEEN '2021-01-01' AND d, d IN ('2021-01-03'), coalesce(d, u)
SELECT d > 'soon' FROM moments
DATE '2020-1-2', TIMESTAMP '2020-01-02 03:04:05+01:00', TIMESTAMP_NTZ '2020-01-02 03:04', DATE '0000-01-01'
DATE '2020-02-30'
make_date(2024, n, 1)
make_date(n, 2, 28), weekofyear(make_date(n, 1, 1))
date_format(t, 'yyyy-MM-dd HH:mm:ss.SSS')
date_format(t, 'y M d H m s')
date_format(t, 'yy MMM MMMM E EEEE')
date_format(t, 'h:mm a K k hh')
date_format(t, 'D DDD Q QQ QQQ')
date_format(t, 'SSSSSSSSS S')
date_format(t, 'yyyyMMdd\'T\'XXX Z x z')
date_format(t, '[yyyy] \'\' é')
date_format(t, 'YYYY')
date_format(t, 'yyyy-ww')
date_format(t, 'ddd')
date_format(d, 'yyyy/yy/y'), date_format(d + 1, 'yyyy')
date_format(t, 'G') -- refused
unix_timestamp(t), unix_timestamp(d), to_unix_timestamp(t), unix_seconds(t), unix_millis(t), unix_micros(t), unix_date(d)
from_unixtime(n * 100000), from_unixtime(n, 'yyyy HH'), from_unixtime('86400'), from_unixtime(n / 3)
timestamp_seconds(n), timestamp_seconds(n / 8), timestamp_millis(n), timestamp_micros(n), date_from_unix_date(n), to_timestamp(n)
to_date(t), to_date(d), to_timestamp(d), to_date(t, 'yyyy'), to_timestamp(d, 'yyyy'), try_to_timestamp(t)
from_utc_timestamp(t, 'America/New_York'), to_utc_timestamp(t, 'America/New_York'), to_utc_timestamp(u, 'America/New_York'), from_utc_timestamp(u, 'PST')
from_utc_timestamp(t, '+05:30'), from_utc_timestamp(u, 'GMT+1'), from_utc_timestamp(u, 'EST'), to_utc_timestamp(u, 'Europe/Berlin')
from_utc_timestamp(u, 'Mars/Base')
current_date() > d - 9999999 AS a, current_timestamp > t AS b, year(now()) > 2000 AS c, unix_timestamp() > 0 AS e
-- FROM stamps
try_to_timestamp(s, 'yyyy-MM-dd')
try_to_timestamp(s, 'yyyy-M-d H:m:s')
try_to_timestamp(s, 'yyyyMMdd')
try_to_timestamp(s, 'MM/dd/yyyy')
try_to_timestamp(s, 'M/d/y')
try_to_timestamp(s, 'yyyy')
try_to_timestamp(s, 'yyyy-MM')
try_to_timestamp(s, 'd MMM yy h:mm a')
try_to_timestamp(s, 'yyyy-MM-dd\'T\'HH:mm:ss.SSSSSSSX')
try_to_timestamp(s, 'yyyy-MM-dd\'T\'HH:mm:ss.SSSZ')
try_to_timestamp(s, 'yyyy-MM-dd HH:mm:ssXXX')
try_to_timestamp(s, 'yyyy-MM-dd[ HH:mm:ss]')
try_to_timestamp(s, 'yyyyMMddHHmmss')
try_to_timestamp(s, 'yyyy-MM-dd hh:mm:ss')
try_to_timestamp(s, 'yyyy-DD')
to_date(s, 'yyyy-MM-dd')
unix_timestamp(s)
try_to_timestamp(s)
-- FROM moments
date_trunc('month', t) = '2024-02-01', to_date(date_trunc('week', d)), date(t) = d, concat(d, ' ', t), substring(d, 1, 7), d LIKE '2024%', length(t)
date_format(t, 'dd-MMM-yyyy hh:mm:ss a'), date_format('2020-01-02', 'EEE'), date_format(CAST(t AS TIMESTAMP_NTZ), 'HH')
from_unixtime(unix_timestamp(u)), CAST(from_unixtime(n * 1000 / 1000) AS TIMESTAMP), unix_timestamp(t) - unix_timestamp(u)
greatest(d, t), if(n > 0, d, '2020-01-01'), CASE WHEN n > 0 THEN d ELSE t END, t = '2021-01-03', d = '2021-01-03 10:00:00'
timestamp_seconds(1.5), timestamp_seconds(n * 0.001), timestamp_seconds(1700000000.123456)
