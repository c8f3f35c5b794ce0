-- FROM edges
year(day), quarter(day), month(day), day(day), dayofmonth(t), dayofyear(day), dayofweek(day), weekday(day), weekofyear(day), dayname(day), monthname(day)
hour(t), minute(t), second(t), extract(SECOND FROM t), date_part('yearofweek', day), datepart('doy', t), last_day(day)
date_trunc('week', t), date_trunc('hour', t), trunc(day, 'quarter'), date_add(day, n), dateadd(day, 1), date_sub(day, n), add_months(day, n)
datediff(day, t), date_diff(t, '2020-01-01'), months_between(t, '2020-01-31')
timestampadd(MONTH, n, t) AS later, timestampdiff(MONTH, t, '2020-01-31') AS apart
make_date(j, n, n)
date_format(t, 'yyyy-MM-dd HH:mm:ss.SSS EEE QQQQ'), from_unixtime(i), from_unixtime(i, 'd MMM yy')
to_date(t), to_timestamp(day), to_timestamp(i), to_timestamp_ltz(day), to_timestamp_ntz(day), to_timestamp_ntz(t), try_to_date(t), try_to_date(s), try_to_timestamp(s)
to_date(s)
unix_timestamp(t), to_unix_timestamp(day), unix_seconds(t), unix_millis(t), unix_micros(t), unix_date(day), date_from_unix_date(j)
timestamp_seconds(i), timestamp_seconds(m), timestamp_millis(i), timestamp_micros(i)
timestamp_seconds(m * 0.00001)
from_utc_timestamp(t, '+02:00'), to_utc_timestamp(t, '-03:30')
next_day(day, 'Mo'), next_day(day, 'thu'), next_day(t, 'SUNDAY')
next_day(day, s)
make_timestamp(2024, n, j, n, j, m)
make_timestamp(2024, 2, 28, 23, 59, n * 30)
make_timestamp_ltz(j, 1, 1, 0, 0, 1.5), make_timestamp_ntz(j, 1, 1, 0, 0, 1.5D)
try_make_timestamp(i, n, j, n, j, m), try_make_timestamp_ltz(2024, 2, 3, n, 5, 6), try_make_timestamp_ntz(2024, 2, 3, 4, n, 60.5), try_make_timestamp(2024, 2, 3, 4, 5, m)
make_ym_interval(j, n), make_ym_interval(j), make_ym_interval(), day + make_ym_interval(0, n)
make_ym_interval(i, n)
make_dt_interval(j, n, i, m), make_dt_interval(j), make_dt_interval(0, n), t - make_dt_interval(0, 0, n)
make_dt_interval(i)
extract(DAY FROM t - TIMESTAMP '2000-01-01 01:02:03'), extract(HOUR FROM t - TIMESTAMP '2000-01-01 01:02:03'), date_part('minute', make_dt_interval(j, n, i, m)), datepart('s', make_dt_interval(j, n, i, m))
extract(YEAR FROM make_ym_interval(j, n)), extract(MONTH FROM make_ym_interval(j, n)), extract(DAY FROM day - DATE '2000-01-01')
extract(HOUR FROM day - DATE '2000-01-01')
current_timestamp() = now(), current_date() = curdate()
-- FROM stamps
try_to_date(s), try_to_date(s, 'yyyy-MM-dd'), try_to_date(s, 'MM/dd/yyyy')
to_timestamp_ntz(s)
to_timestamp_ntz(s, 'yyyy-MM-dd HH:mm:ss[XXX]')
to_timestamp_ltz(s, 'yyyy-MM-dd HH:mm:ss[XXX]')
-- ZONE America/New_York
-- FROM edges
make_timestamp(2024, 3, 10, 2, 30, n), try_make_timestamp(2024, 11, 3, 1, 30, j), make_timestamp_ntz(2024, 3, 10, 2, 30, 0), next_day(t, 'Mon'), to_char(t, 'dd HH'), try_to_date(string(t), 'yyyy-MM-dd HH:mm:ss')
extract(HOUR FROM make_dt_interval(j * 30, n)), extract(DAY FROM make_dt_interval(j * 30, n)), sequence(day, date_add(day, 20), INTERVAL 9 DAYS), hash(t)
to_csv(struct(t, day)), from_json('{"t":"2024-03-10 02:30:00","u":' || j || '}', 't TIMESTAMP, u TIMESTAMP') AS j, from_csv('2024/07/01 10', 't TIMESTAMP', map('timestampFormat', 'yyyy/MM/dd HH')) AS c
sequence(t, t) -- refused
