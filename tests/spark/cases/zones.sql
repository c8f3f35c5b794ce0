-- FROM clocks
-- ZONE America/New_York
t, z, date(t), timestamp(d), timestamp(z), CAST(t AS TIMESTAMP_NTZ), bigint(timestamp(s)), bigint(timestamp(d)), bigint(timestamp(z)), string(array(t))
year(t), day(t), dayofweek(t), hour(t), minute(t), second(t), hour(z), minute(z), hour(d), hour(s), extract(SECOND FROM t), extract(HOUR FROM z), last_day(t), datediff(t, u)
bigint(date_trunc('minute', t)), bigint(date_trunc('hour', t)), bigint(date_trunc('day', t)), bigint(date_trunc('day', u)), bigint(date_trunc('week', t)), bigint(date_trunc('month', u)), date_trunc('second', t), date_trunc('hour', z), trunc(t, 'month')
bigint(t + INTERVAL 1 DAY), bigint(u - INTERVAL 1 DAY), bigint(t + INTERVAL 24 HOURS), bigint(t + INTERVAL 23 HOURS), bigint(u - INTERVAL 1 DAY 2 HOURS), bigint(u + INTERVAL 1 MONTH), bigint(u - INTERVAL 1 MONTH), z + INTERVAL 1 DAY, d + INTERVAL 3 HOURS, d + INTERVAL 1 DAY
t - u, z - u, t - d, z - d, timestampdiff(HOUR, t, u), timestampdiff(DAY, t, u), timestampdiff(MONTH, t, u), timestampdiff(MINUTE, z, z + INTERVAL 1 HOUR), months_between(t, u), months_between(z, d)
bigint(timestampadd(HOUR, 1, t)), bigint(timestampadd(HOUR, 24, t)), bigint(timestampadd(DAY, -1, u)), bigint(timestampadd(MONTH, 1, u)), timestampadd(HOUR, 1, z), timestampadd(HOUR, 3, d)
date_format(t, 'yyyy-MM-dd HH:mm:ss X XX XXX XXXX XXXXX x xxx Z'), date_format(z, 'd HH:mm xxx'), date_format(d, 'd HH'), from_unixtime(bigint(t)), to_json(struct(t, z, d))
unix_timestamp(t), unix_timestamp(d), unix_timestamp(z), unix_timestamp(left(s, 19)), bigint(to_timestamp(left(s, 16), 'yyyy-MM-dd HH:mm')), to_date(left(s, 13) || 'Z', 'yyyy-MM-dd HHX'), to_date(left(s, 13), 'yyyy-MM-dd HH'), try_to_timestamp(s || '+02:00'), to_timestamp_ntz(t), to_timestamp_ntz(left(s, 13), 'yyyy-MM-dd HH'), to_date(t)
from_utc_timestamp(t, 'Europe/Paris'), to_utc_timestamp(s, 'America/New_York'), convert_timezone('America/New_York', 'Asia/Tokyo', z), convert_timezone('UTC', z), convert_timezone('UTC', '+01:00', t), current_timezone()
t > '2024-03-09 03:00', t < d, t = z, t BETWEEN DATE '2024-03-10' AND '2024-11-03', d IN (t, u), greatest(t, z), make_timestamp(year(z), month(z), day(z), hour(z), minute(z), 0), extract(HOUR FROM t - u)
SELECT TIMESTAMP '2024-03-10 02:30', TIMESTAMP '2024-07-01 00:00:00Z', bigint(TIMESTAMP '2024-11-03 01:30'), date(TIMESTAMP '2024-07-01 01:00:00Z'), bigint(timestamp(DATE '2018-11-04')), CAST(TIMESTAMP '2024-07-01 01:00:00Z' AS TIMESTAMP_NTZ), timestamp(TIMESTAMP_NTZ '2024-03-10 02:30'), timestamp(0), current_date() = date(current_timestamp()), localtimestamp() = CAST(now() AS TIMESTAMP_NTZ)
-- ZONE America/Sao_Paulo
t, z, date(t), timestamp(d), timestamp(z), CAST(t AS TIMESTAMP_NTZ), bigint(timestamp(s)), bigint(timestamp(d)), bigint(timestamp(z)), string(array(t))
year(t), day(t), dayofweek(t), hour(t), minute(t), second(t), hour(z), minute(z), hour(d), hour(s), extract(SECOND FROM t), extract(HOUR FROM z), last_day(t), datediff(t, u)
bigint(date_trunc('minute', t)), bigint(date_trunc('hour', t)), bigint(date_trunc('day', t)), bigint(date_trunc('day', u)), bigint(date_trunc('week', t)), bigint(date_trunc('month', u)), date_trunc('second', t), date_trunc('hour', z), trunc(t, 'month')
bigint(t + INTERVAL 1 DAY), bigint(u - INTERVAL 1 DAY), bigint(t + INTERVAL 24 HOURS), bigint(t + INTERVAL 23 HOURS), bigint(u - INTERVAL 1 DAY 2 HOURS), bigint(u + INTERVAL 1 MONTH), bigint(u - INTERVAL 1 MONTH), z + INTERVAL 1 DAY, d + INTERVAL 3 HOURS, d + INTERVAL 1 DAY
t - u, z - u, t - d, z - d, timestampdiff(HOUR, t, u), timestampdiff(DAY, t, u), timestampdiff(MONTH, t, u), timestampdiff(MINUTE, z, z + INTERVAL 1 HOUR), months_between(t, u), months_between(z, d)
bigint(timestampadd(HOUR, 1, t)), bigint(timestampadd(HOUR, 24, t)), bigint(timestampadd(DAY, -1, u)), bigint(timestampadd(MONTH, 1, u)), timestampadd(HOUR, 1, z), timestampadd(HOUR, 3, d)
date_format(t, 'yyyy-MM-dd HH:mm:ss X XX XXX XXXX XXXXX x xxx Z'), date_format(z, 'd HH:mm xxx'), date_format(d, 'd HH'), from_unixtime(bigint(t)), to_json(struct(t, z, d))
unix_timestamp(t), unix_timestamp(d), unix_timestamp(z), unix_timestamp(left(s, 19)), bigint(to_timestamp(left(s, 16), 'yyyy-MM-dd HH:mm')), to_date(left(s, 13) || 'Z', 'yyyy-MM-dd HHX'), to_date(left(s, 13), 'yyyy-MM-dd HH'), try_to_timestamp(s || '+02:00'), to_timestamp_ntz(t), to_timestamp_ntz(left(s, 13), 'yyyy-MM-dd HH'), to_date(t)
from_utc_timestamp(t, 'Europe/Paris'), to_utc_timestamp(s, 'America/New_York'), convert_timezone('America/New_York', 'Asia/Tokyo', z), convert_timezone('UTC', z), convert_timezone('UTC', '+01:00', t), current_timezone()
t > '2024-03-09 03:00', t < d, t = z, t BETWEEN DATE '2024-03-10' AND '2024-11-03', d IN (t, u), greatest(t, z), make_timestamp(year(z), month(z), day(z), hour(z), minute(z), 0), extract(HOUR FROM t - u)
SELECT TIMESTAMP '2024-03-10 02:30', TIMESTAMP '2024-07-01 00:00:00Z', bigint(TIMESTAMP '2024-11-03 01:30'), date(TIMESTAMP '2024-07-01 01:00:00Z'), bigint(timestamp(DATE '2018-11-04')), CAST(TIMESTAMP '2024-07-01 01:00:00Z' AS TIMESTAMP_NTZ), timestamp(TIMESTAMP_NTZ '2024-03-10 02:30'), timestamp(0), current_date() = date(current_timestamp()), localtimestamp() = CAST(now() AS TIMESTAMP_NTZ)
-- ZONE Australia/Lord_Howe
t, z, date(t), timestamp(d), timestamp(z), CAST(t AS TIMESTAMP_NTZ), bigint(timestamp(s)), bigint(timestamp(d)), bigint(timestamp(z)), string(array(t))
year(t), day(t), dayofweek(t), hour(t), minute(t), second(t), hour(z), minute(z), hour(d), hour(s), extract(SECOND FROM t), extract(HOUR FROM z), last_day(t), datediff(t, u)
bigint(date_trunc('minute', t)), bigint(date_trunc('hour', t)), bigint(date_trunc('day', t)), bigint(date_trunc('day', u)), bigint(date_trunc('week', t)), bigint(date_trunc('month', u)), date_trunc('second', t), date_trunc('hour', z), trunc(t, 'month')
bigint(t + INTERVAL 1 DAY), bigint(u - INTERVAL 1 DAY), bigint(t + INTERVAL 24 HOURS), bigint(t + INTERVAL 23 HOURS), bigint(u - INTERVAL 1 DAY 2 HOURS), bigint(u + INTERVAL 1 MONTH), bigint(u - INTERVAL 1 MONTH), z + INTERVAL 1 DAY, d + INTERVAL 3 HOURS, d + INTERVAL 1 DAY
t - u, z - u, t - d, z - d, timestampdiff(HOUR, t, u), timestampdiff(DAY, t, u), timestampdiff(MONTH, t, u), timestampdiff(MINUTE, z, z + INTERVAL 1 HOUR), months_between(t, u), months_between(z, d)
bigint(timestampadd(HOUR, 1, t)), bigint(timestampadd(HOUR, 24, t)), bigint(timestampadd(DAY, -1, u)), bigint(timestampadd(MONTH, 1, u)), timestampadd(HOUR, 1, z), timestampadd(HOUR, 3, d)
date_format(t, 'yyyy-MM-dd HH:mm:ss X XX XXX XXXX XXXXX x xxx Z'), date_format(z, 'd HH:mm xxx'), date_format(d, 'd HH'), from_unixtime(bigint(t)), to_json(struct(t, z, d))
unix_timestamp(t), unix_timestamp(d), unix_timestamp(z), unix_timestamp(left(s, 19)), bigint(to_timestamp(left(s, 16), 'yyyy-MM-dd HH:mm')), to_date(left(s, 13) || 'Z', 'yyyy-MM-dd HHX'), to_date(left(s, 13), 'yyyy-MM-dd HH'), try_to_timestamp(s || '+02:00'), to_timestamp_ntz(t), to_timestamp_ntz(left(s, 13), 'yyyy-MM-dd HH'), to_date(t)
from_utc_timestamp(t, 'Europe/Paris'), to_utc_timestamp(s, 'America/New_York'), convert_timezone('America/New_York', 'Asia/Tokyo', z), convert_timezone('UTC', z), convert_timezone('UTC', '+01:00', t), current_timezone()
t > '2024-03-09 03:00', t < d, t = z, t BETWEEN DATE '2024-03-10' AND '2024-11-03', d IN (t, u), greatest(t, z), make_timestamp(year(z), month(z), day(z), hour(z), minute(z), 0), extract(HOUR FROM t - u)
SELECT TIMESTAMP '2024-03-10 02:30', TIMESTAMP '2024-07-01 00:00:00Z', bigint(TIMESTAMP '2024-11-03 01:30'), date(TIMESTAMP '2024-07-01 01:00:00Z'), bigint(timestamp(DATE '2018-11-04')), CAST(TIMESTAMP '2024-07-01 01:00:00Z' AS TIMESTAMP_NTZ), timestamp(TIMESTAMP_NTZ '2024-03-10 02:30'), timestamp(0), current_date() = date(current_timestamp()), localtimestamp() = CAST(now() AS TIMESTAMP_NTZ)
-- ZONE +05:45
t, z, date(t), timestamp(d), timestamp(z), CAST(t AS TIMESTAMP_NTZ), bigint(timestamp(s)), bigint(timestamp(d)), bigint(timestamp(z)), string(array(t))
year(t), day(t), dayofweek(t), hour(t), minute(t), second(t), hour(z), minute(z), hour(d), hour(s), extract(SECOND FROM t), extract(HOUR FROM z), last_day(t), datediff(t, u)
bigint(date_trunc('minute', t)), bigint(date_trunc('hour', t)), bigint(date_trunc('day', t)), bigint(date_trunc('day', u)), bigint(date_trunc('week', t)), bigint(date_trunc('month', u)), date_trunc('second', t), date_trunc('hour', z), trunc(t, 'month')
bigint(t + INTERVAL 1 DAY), bigint(u - INTERVAL 1 DAY), bigint(t + INTERVAL 24 HOURS), bigint(t + INTERVAL 23 HOURS), bigint(u - INTERVAL 1 DAY 2 HOURS), bigint(u + INTERVAL 1 MONTH), bigint(u - INTERVAL 1 MONTH), z + INTERVAL 1 DAY, d + INTERVAL 3 HOURS, d + INTERVAL 1 DAY
t - u, z - u, t - d, z - d, timestampdiff(HOUR, t, u), timestampdiff(DAY, t, u), timestampdiff(MONTH, t, u), timestampdiff(MINUTE, z, z + INTERVAL 1 HOUR), months_between(t, u), months_between(z, d)
bigint(timestampadd(HOUR, 1, t)), bigint(timestampadd(HOUR, 24, t)), bigint(timestampadd(DAY, -1, u)), bigint(timestampadd(MONTH, 1, u)), timestampadd(HOUR, 1, z), timestampadd(HOUR, 3, d)
date_format(t, 'yyyy-MM-dd HH:mm:ss X XX XXX XXXX XXXXX x xxx Z'), date_format(z, 'd HH:mm xxx'), date_format(d, 'd HH'), from_unixtime(bigint(t)), to_json(struct(t, z, d))
unix_timestamp(t), unix_timestamp(d), unix_timestamp(z), unix_timestamp(left(s, 19)), bigint(to_timestamp(left(s, 16), 'yyyy-MM-dd HH:mm')), to_date(left(s, 13) || 'Z', 'yyyy-MM-dd HHX'), to_date(left(s, 13), 'yyyy-MM-dd HH'), try_to_timestamp(s || '+02:00'), to_timestamp_ntz(t), to_timestamp_ntz(left(s, 13), 'yyyy-MM-dd HH'), to_date(t)
from_utc_timestamp(t, 'Europe/Paris'), to_utc_timestamp(s, 'America/New_York'), convert_timezone('America/New_York', 'Asia/Tokyo', z), convert_timezone('UTC', z), convert_timezone('UTC', '+01:00', t), current_timezone()
t > '2024-03-09 03:00', t < d, t = z, t BETWEEN DATE '2024-03-10' AND '2024-11-03', d IN (t, u), greatest(t, z), make_timestamp(year(z), month(z), day(z), hour(z), minute(z), 0), extract(HOUR FROM t - u)
SELECT TIMESTAMP '2024-03-10 02:30', TIMESTAMP '2024-07-01 00:00:00Z', bigint(TIMESTAMP '2024-11-03 01:30'), date(TIMESTAMP '2024-07-01 01:00:00Z'), bigint(timestamp(DATE '2018-11-04')), CAST(TIMESTAMP '2024-07-01 01:00:00Z' AS TIMESTAMP_NTZ), timestamp(TIMESTAMP_NTZ '2024-03-10 02:30'), timestamp(0), current_date() = date(current_timestamp()), localtimestamp() = CAST(now() AS TIMESTAMP_NTZ)
-- ZONE Europe/Paris
date_format(t, 'z') -- refused
count(*) OVER (ORDER BY t RANGE BETWEEN INTERVAL 1 DAY PRECEDING AND CURRENT ROW) -- refused
SELECT id, count(*) OVER (ORDER BY t RANGE BETWEEN INTERVAL 6 HOURS PRECEDING AND CURRENT ROW) AS n FROM clocks
convert_timezone('Nowhere/Land', z)
-- ZONE Etc/UTC
-- FROM edges
current_timezone(), convert_timezone('Asia/Tokyo', t), convert_timezone('+01:00', 'Z', t), t < localtimestamp()
