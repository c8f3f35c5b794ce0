-- Queries of the kinds that pipelines hold, and edges that they reach.
-- FROM edges
hex(substring(x, 2, 2147483647)), hex(substring(x, 2)), hex(substring(x, -2147483648, -1)), hex(substring(x, -1, 2147483647)), hex(substring(x, i, i)), hex(substring(x, 3, 2147483646)), hex(substring(x, -2147483648, 2147483647)), hex(substring(x, -5, -2147483648))
SELECT kurtosis(d), skewness(d) FROM edges WHERE id < 5
SELECT var_pop(d), stddev(d) FROM edges
SELECT skewness(x), kurtosis(x) FROM VALUES (0.1D), (0.2D), (0.3D) AS t(x)
SELECT skewness(x), kurtosis(x) FROM VALUES (0.1D), (0.1D), (0.1D) AS t(x)
SELECT skewness(x), kurtosis(x) FROM VALUES (1e-100D), (2e-100D), (7e-100D) AS t(x)
SELECT from_csv(s, 'a STRING, b STRING') FROM VALUES ('"'), ('a,"'), ('"a'), ('"a,b'), ('a,"b'), ('""'), (' "'), ('a," ') AS t(s)
SELECT from_csv(s, 'a INT, b STRING') FROM VALUES ('"'), ('1,"'), ('"1'), ('1,"\\'), ('1,"a\\"') AS t(s)
nullif(trim(s), ''), initcap(lower(trim(s))), regexp_replace(s, '[^a-zA-Z0-9 ]', ''), regexp_replace(s, '\\s+', ' '), upper(left(s, 1)) || substr(s, 2)
regexp_replace(s, '[\\p{L}&&[^a-z]]', '*') -- refused
regexp_replace(s, '[\\w-.]', '#'), regexp_replace(s, '\\p{Punct}', ''), regexp_replace(s, '\\P{Print}', ''), regexp_replace(s, '\\p{C}', '')
concat_ws('|', s, i, day, t, m, d, b), md5(concat_ws('||', s, cast(i AS string), w)), sha2(concat(s, p), 256), hash(s, i, m, day, t), xxhash64(s, l, d, a, st)
lpad(i, 10, '0'), concat(year(day), '-', lpad(month(day), 2, '0')), day || ' ' || i, substring(day, 1, 7), substr(t, 12, 2), replace(m, '.', ','), length(l)
date_format(t, 'yyyyMMdd'), date_format(t, "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"), date_format(t, 'EEEE, MMMM d, yy h:mm a'), date_format(day, 'QQQ QQQQ'), cast(date_format(day, 'yyyyMM') AS int)
date_format(t, 'YYYY-ww')
date_format(t, 'G F VV') -- refused
CASE WHEN i > 0 THEN 'pos' WHEN i < 0 THEN 'neg' END, CASE j WHEN 0 THEN 0 ELSE m / j END, if(b, m, d), coalesce(m, 0), nvl(d, 0), coalesce(m, 0.0), coalesce(day, '1900-01-01'), coalesce(t, day)
coalesce(i, 'n/a')
coalesce(s, 0)
m * 1.1, m / 100, m * m / 3, round(m * 0.175, 2), cast(m AS int), m % 1, -m, m * 100 / nullif(n, 0), round(m, -1), ceil(m / 7), m DIV 2, m * 1e0
round(d, 2), round(e * 100, 1), bround(e), cast(e AS string), format_number(m, 1), format_string('%05d|%-6s|%,.2f', n, p, e)
b = 1
b = 'true', cast(b AS int), day = '2024-02-29', day > '2024', t >= '2024-02-29', t BETWEEN '2024-01-01' AND '2024-02-29', day = t, day IN ('2024-02-29', '1970-01-01')
i IN ('7', '0'), m = '12.35', d = '0.5', l > '1', m > '12.345', m IN ('12.350', 0), '1' + n, '1.5' * m, '3' / 2
day - 1, day + n, day - DATE '2024-01-01', t - TIMESTAMP '2024-01-01', datediff(t, day), datediff(DAY, day, t), datediff(MONTH, day, DATE '2024-03-28'), dateadd(HOUR, n, t), dateadd(DAY, 1, day), date_add(t, 1)
unix_timestamp(t) - unix_timestamp(day), cast(t AS long), cast(t AS double), from_unixtime(n * 1000 / 3), to_timestamp(n / 1000), cast(n AS timestamp), cast(day AS int)
cast(t AS long), cast(t AS double), from_unixtime(n * 1000 / 3), to_timestamp(n / 1000), cast(n AS timestamp), from_unixtime('17', 'yyyy-MM-dd HH')
floor(months_between(DATE '2024-06-15', day) / 12), floor(datediff(DATE '2024-06-15', day) / 365.25), day + INTERVAL 1 MONTH - INTERVAL 1 DAY, t - INTERVAL '90' MINUTE, n * INTERVAL 1 DAY, day + INTERVAL 2 WEEKS, t + INTERVAL '1 hour'
t + INTERVAL 1 MONTH 2 DAYS
to_json(named_struct('s', s, 'd', d, 'm', m, 't', t, 'day', day, 'x', x, 'a', a, 'mp', mp)), to_json(struct(*))
struct(i, j + 1, st.k, mp['x']), st.k, mp['x'], mp.x, get(a, 0), size(a) > 0, a IS NULL, NOT b, i IS DISTINCT FROM j, i <> j, i != j, i NOT IN (1, 2), s NOT LIKE 'a%', i NOT BETWEEN 1 AND 2
transform(w, (x, k) -> concat(k, ':', upper(x))), filter(a, x -> x > n), exists(a, x -> x < 0), aggregate(a, 0L, (acc, x) -> acc + coalesce(x, 0), acc -> acc / 2), array_sort(a), sort_array(a, false), array_join(a, ',')
aggregate(a, 0, (acc, x) -> acc + x * 0.5)
cast(a AS string), cast(mp AS string), cast(st AS string), cast(a AS array<string>), cast(st AS struct<p: bigint, q: string>), array(i, m, d), array(day, t), map(1, 'a', 2, s)[n]
st.*, array_contains(w, 'a'), array_contains(a, 1L), array_distinct(concat(a, c)), element_at(split(s, ','), -1), try_element_at(split(s, ' '), 2), map_from_entries(transform(map_entries(mp), e -> struct(upper(e.key), e.value)))
split(s, ',')[1]
m::int, n::string::double, `i` <=> `j`, l DIV 7, 1Y + 1S, 1.0F * m, 1e2BD, .5 + 1., 10 / 4, 7 % -3, 1 = 1.0, 00012, -2147483648, 9223372036854775808
greatest(m, n, 1.5), least(day, t), greatest(d, e), nullif(m, 0), nullif(n, 2.0), nvl2(s, 1, 2.5), decode(n, 1, 'one', 2, 'two', 'many'), sign(m), pmod(hash(s), 16), abs(m), pow(n, 2), log(n), sqrt(j)
-- FROM stamps
try_to_timestamp(s, 'MM/dd/yyyy'), try_to_timestamp(s, 'yyyyMMdd'), try_to_timestamp(s, 'yyyyMMddHHmmss'), try_cast(s AS date), try_cast(s AS timestamp_ntz)
to_date(s, 'yyyy-MM-dd')
try_to_timestamp(s, 'yyyy-MM-dd')
try_to_timestamp(s, "yyyy-MM-dd'T'HH:mm:ss[.SSSSSSS][XXX]")
year(s), hour(s), date_format(s, 'yyyy-MM'), datediff(s, '2024-01-01'), last_day(s)
SELECT try_to_timestamp('3/7/2024 4:05:06 PM', 'M/d/yyyy h:mm:ss a'), to_timestamp('10/Oct/2000:13:55:36 -0700', 'dd/MMM/yyyy:HH:mm:ss Z'), to_date('05-JAN-99', 'dd-MMM-yy'), to_date('2024060', 'yyyyDDD'), to_date('March 2024', 'MMMM yyyy'), to_timestamp('12:30', 'hh:mm'), to_date(20240229, 'yyyyMMdd')
SELECT to_timestamp('2024-01-15 10:00:00 PST', 'yyyy-MM-dd HH:mm:ss z') -- refused
SELECT to_timestamp('2024-01-15T10:00:00.123Z', "yyyy-MM-dd'T'HH:mm:ss.SSS'Z'"), to_timestamp('2024-01-15 10:00:00.1', 'yyyy-MM-dd HH:mm:ss.SSS'), to_timestamp('20240115100000123', 'yyyyMMddHHmmssSSS')
SELECT to_date('2024-03-15', 'yyyy-mm-dd'), to_timestamp('2024-03-15 11:03', 'yyyy-MM-dd hh:MM'), to_date('2024-01-15', 'yyyy-MM-DD')
SELECT try_to_timestamp('2024-03-15 13:03', 'yyyy-MM-dd hh:mm'), try_to_timestamp('2024-02-30', 'yyyy-MM-dd'), try_to_timestamp('0000-00-00', 'yyyy-MM-dd')
-- FROM numerals
try_cast(s AS int), try_cast(s AS decimal(10,2)), try_cast(s AS double), try_cast(s AS boolean), try_cast(regexp_replace(s, '[$,]', '') AS decimal), try_cast(s AS float)
s > 0
s * 1.5
s = 1.5
round(s, 1), abs(s)
SELECT sum(s), avg(s), max(s), min(s) FROM numerals WHERE id <= 5
-- FROM documents
from_json(s, 'a INT, b STRING, c ARRAY<INT>, d STRUCT<e: DOUBLE, f: ARRAY<STRUCT<g: STRING>>>, t TIMESTAMP'), from_json(s, 'A STRING').A
from_json(s, 'a INT, b STRING') IS NULL, from_json(s, 'a INT, b STRING').a, from_json(s, 'c ARRAY<INT>, b STRING').c, from_json(s, 'c ARRAY<INT>, b STRING').b
get_json_object(s, '$.d.f[*].g'), get_json_object(s, "$['b c']"), get_json_object(s, '$.d'), get_json_object(s, '$.c[1]'), get_json_object(s, '$'), get_json_object(s, 'a')
SELECT id, x, y FROM documents LATERAL VIEW json_tuple(s, 'a', 'd') j AS x, y
SELECT id, explode(from_json(s, 'map<string,string>')) FROM documents WHERE id NOT IN (15, 26)
SELECT id, p.* FROM (SELECT id, from_json(s, '`a` BIGINT NOT NULL, b STRING COMMENT "x"') AS p FROM documents)
SELECT from_json('{"a":1}', schema_of_json('{"a":2}')) -- refused
SELECT from_json(s, 'd DATE, t TIMESTAMP, m DECIMAL(5,2), n TIMESTAMP_NTZ') FROM VALUES ('{"d":"2024-02-29T10:00:00","t":"2024-02-29 10:00","m":"1,234.5","n":"2024-02-29T10:00:00Z"}'), ('{"d":19000,"t":1.7e9,"m":1.005,"n":"2024-02-29"}'), ('{"d":"19000","t":"1700000000","m":"12.5"}'), ('{"d":"2024/02/29","t":1700000000000,"m":1e2}') AS t(s)
SELECT id, lag(price, 1, 0) OVER w, lead(day) OVER w, last(price, true) OVER w, last_value(score) IGNORE NULLS OVER w, first(qty) OVER w, ntile(3) OVER w, lag(qty) IGNORE NULLS OVER w, lag(qty, -1) OVER w FROM sales WINDOW w AS (PARTITION BY region ORDER BY id)
SELECT id, sum(qty) OVER (ORDER BY day RANGE BETWEEN INTERVAL 3 DAYS PRECEDING AND CURRENT ROW), count(*) OVER (ORDER BY day DESC RANGE BETWEEN 3 PRECEDING AND 1 FOLLOWING), rank() OVER (ORDER BY price DESC), collect_list(shop) OVER (ORDER BY id), size(collect_set(shop) OVER (PARTITION BY region)) FROM sales
SELECT region, shop, grouping_id(), grouping(shop), sum(price), avg(price), count(DISTINCT day), count(1), count(*) FROM sales GROUP BY ROLLUP (region, shop)
SELECT coalesce(region, 'ALL') AS region, year(day), sum(qty) FROM sales GROUP BY CUBE (region, year(day)) HAVING sum(qty) > 0
SELECT region, paid, max(region), sum(shop) FROM sales GROUP BY GROUPING SETS ((region), (paid), ())
SELECT count(*), sum(qty) FROM sales WHERE id < 0 GROUP BY ROLLUP (region)
SELECT upper(region) r, date_trunc('month', day), sum(price * qty) total, total / count(*) AS mean, round(100.0 * count_if(paid) / count(*), 2), sum(CASE WHEN paid THEN price ELSE 0 END), count(*) FILTER (WHERE qty > 0) FROM sales GROUP BY ALL
SELECT region, sum(price) / sum(sum(price)) OVER (), dense_rank() OVER (ORDER BY sum(qty) DESC) FROM sales GROUP BY 1
SELECT region, median(price), percentile(price, 0.9), percentile_approx(price, 0.5), stddev(price), max_by(id, price), min_by(id, struct(day, id)), max(struct(day, id)).id, sort_array(collect_set(shop)), approx_count_distinct(shop), count(DISTINCT shop, qty), sum(DISTINCT qty), avg(qty) FROM sales GROUP BY region
SELECT percentile_cont(0.25) WITHIN GROUP (ORDER BY price DESC), percentile_disc(0.5) WITHIN GROUP (ORDER BY qty), listagg(DISTINCT region, ',') WITHIN GROUP (ORDER BY region) FROM sales
SELECT avg(day - DATE '2024-01-01'), sum(day - DATE '2024-01-01') FROM sales -- refused
SELECT avg(timestamp(day)) FROM sales -- refused
SELECT shop + 1 AS shop, shop * 2 AS twice, twice + 1 FROM sales
SELECT shop % 2 AS shop, count(*) FROM sales GROUP BY shop HAVING shop > 1
SELECT region, sum(qty) AS qty FROM sales GROUP BY region HAVING qty > 7 ORDER BY qty -- ordered
SELECT -id AS id FROM sales ORDER BY id + 1 LIMIT 3 -- ordered
SELECT * EXCEPT (price, score) FROM sales WHERE shop NOT IN (SELECT shop FROM shops WHERE shop > 1) OR EXISTS (SELECT 1 FROM shops h WHERE h.shop = sales.qty - 6)
SELECT * FROM sales FULL JOIN shops USING (shop)
SELECT shop, h.shop, s.shop, owner FROM sales s RIGHT JOIN shops h USING (shop)
SELECT s.id FROM sales s LEFT SEMI JOIN shops h ON s.shop = h.shop CROSS JOIN (SELECT 1) NATURAL JOIN (SELECT 1 AS id)
SELECT qty, day FROM sales UNION SELECT price, timestamp(day) FROM sales UNION ALL SELECT '5', NULL
SELECT shop FROM sales EXCEPT ALL SELECT shop FROM shops INTERSECT SELECT 2 MINUS SELECT 9
WITH a AS (SELECT region, shop, price FROM sales), b(r) AS (SELECT 1) SELECT * FROM a PIVOT (sum(price) AS s, count(*) AS c FOR shop IN (1 AS one, 2, 5))
SELECT * FROM (SELECT id, qty, shop FROM sales) UNPIVOT INCLUDE NULLS (v FOR k IN (qty, shop AS store))
SELECT id, stack(2, 'q', qty, 's', shop) AS (k, v) FROM sales
SELECT id, pos, col, key, value FROM nested LATERAL VIEW OUTER posexplode(a) p LATERAL VIEW OUTER explode(m) q
SELECT id, inline_outer(r), r.k FROM nested
SELECT id, z.* FROM (SELECT id, explode(arrays_zip(a, t)) z FROM nested)
SELECT explode(a), explode(t) FROM nested -- refused
SELECT explode(sequence(DATE '2024-01-31', DATE '2024-05-31', INTERVAL 1 MONTH)) AS d
SELECT explode(sequence(min(day), min(day) + 2)) FROM sales
SELECT * FROM range(3) -- refused
SELECT id, d, f FROM numbers ORDER BY d DESC, f NULLS LAST -- ordered
SELECT count(*), x FROM VALUES (0D), (-0D), (double('nan')), (double('NaN')), (NULL) t(x) GROUP BY x
SELECT f = 2.5, f = -0.1, f * m, f + i, cast(f AS double), cast(f AS decimal(38,10)), cast(f AS string), round(f, 1), w * w, w / m, w + i, w * 0.01 FROM numbers WHERE id IN (2, 6, 8)
SELECT hex(substring(x, 2, 2147483647)), hex(substring(x, -2147483648, -1)), hex(substring(x, -2147483648, 2)), hex(substring(x, -2147483648)), hex(substring(x, -2147483647, 2147483647)), hex(substring(x, 3, 2147483646)) FROM edges
-- FROM edges
struct(mp['x'], st['k'], a[0], mp[p], element_at(mp, 'x'), (i), cast(j AS long), from_json(s, 'q INT').q, mp.y, -i, 'lit', edges.l, ID) AS r
to_json(struct(*)), hash(*), struct(st.*), array(st.*), concat_ws('|', st.*), named_struct('a', struct(edges.*)) IS NULL
to_json(struct(*)), hash(st.*), struct(st.*), concat_ws('|', st.*), struct(i, st.*)
regexp_extract(s, '(\\w+),\\s*(\\w+)', 2), regexp_replace(s, '(\\w)(\\w*)', '$2-$1'), s RLIKE '^\\p{Alpha}+$', s RLIKE '(?i)HELLO'
regexp_replace(s, '\\p{IsLatin}', '_') -- refused
regexp_replace(s, '\\h+$', ''), regexp_replace(s, '[^\\x00-\\x7F]', '?'), regexp_replace(s, '\\Q,\\E', '\\\\'), regexp_replace(s, '[\\u00C0-\\u017F]', '')
date_trunc('week', day), date_trunc('QUARTER', t), trunc(day, 'MM'), trunc(t, 'YEAR'), extract(DOW FROM day), extract(SECOND FROM t), extract(YEAROFWEEK FROM day), date_part('doy', t)
transform(array(st), e -> struct(e.k, e['v'], e)), transform(a, x -> struct(x, x + 1)), arrays_zip(a, c, array(1)), arrays_zip(transform(a, x -> x), array(st).k), arrays_zip(named_struct('z', a).z, map('q', a)['q'])
day - 1, day + n, day - DATE '2024-01-01', t - TIMESTAMP '2024-01-01', datediff(t, day), datediff(DAY, day, t), datediff(MONTH, day, DATE '2024-03-28'), dateadd(HOUR, n, t), dateadd(DAY, 1, day), date_add(t, 1), cast(t - TIMESTAMP '2024-01-01' AS long)
-- FROM documents
from_json(s, 'a STRING, b STRING, c STRING, d STRING, t STRING, `b c` TINYINT')
from_json(s, 't TIMESTAMP, b DECIMAL(4,1), a DOUBLE, c BOOLEAN')
from_json(s, 'a BIGINT'), from_json(s, 'b STRING').b, from_json(s, 't DATE, a SMALLINT') IS NULL
from_json(s, 'a INT, b STRING', map('mode', 'FAILFAST'))
SELECT from_json(s, 't TIMESTAMP'), from_json(s, 't TIMESTAMP, r ARRAY<INT>') FROM VALUES ('{"t":1700000000000}'), ('{"t":253402300800}'), ('{"t":-99999999999}'), ('{"t":-1}'), ('{"t":"-0044-03-15"}'), ('{"t":"+12024-03-15"}'), ('{"t":9000000000000}'), ('{"t":-9000000000000}'), ('{"t":1,"t":"x"}'), ('{"t":1,"t":null}') AS t(s)
SELECT from_json(s, 'd DATE'), from_json(s, 'd DATE, r ARRAY<INT>') FROM VALUES ('{"d":"20240229"}'), ('{"d":"-800000"}'), ('{"d":"1700000000"}'), ('{"d":"-0044-03-15"}'), ('{"d":"0000-01-01"}') AS t(s)
SELECT from_json(s, 'a STRING, b STRING') FROM VALUES ('{"a":"x\\u0000\\"y","b":"a long string, past what is held inline"}'), ('{"\\u0061":"\\ud83d\\ude00","b":"\\ud83d"}'), ('{"a":"x","a":null,"b":1e2}'), ('{"a":"x","b":'), ('{"a":nul}'), ('{"a":"null","b":["\\"",null]}') AS t(s)
SELECT s, from_csv(s, 'a STRING, b STRING') FROM VALUES ('"'), ('a,"'), ('"a'), ('"a,b'), ('a,"b'), ('""'), (' "'), ('a," '), ('1,"\\'), ('1,"a\\"'), ('1,"a\\'), ('1,"\\"'), ('1,"\\\\'), ('",'), ('"a","') AS t(s)
SELECT skewness(x), kurtosis(x), skewness(x * 1.1), kurtosis(x + 1e9) FROM VALUES (0.1D), (0.2D), (0.3D), (0.4D), (0.5D) AS t(x)
SELECT kurtosis(x) FROM VALUES (1e-100D), (2e-100D), (7e-100D) AS t(x)
SELECT skewness(x), kurtosis(x) FROM VALUES (1e80D), (2e80D), (7e80D) AS t(x)
SELECT skewness(x) OVER (), kurtosis(x) OVER (), var_pop(x) OVER () FROM VALUES (1.7e308D) AS t(x)
SELECT arrays_zip(A, z.P) AS r FROM (SELECT a, named_struct('p', a) AS z FROM edges)
SELECT a AS al, arrays_zip(al, c) AS r, struct(al) AS q, transform(array(a), x -> arrays_zip(x, c)) AS u FROM edges
SELECT arrays_zip(sort_array(collect_list(id)), sort_array(collect_list(shop))) AS r, struct(max(id), region) AS q, struct(region, count(*) AS n) AS u FROM sales GROUP BY region
SELECT arrays_zip(collect_list(1), collect_list(2)) AS r, arrays_zip(cast(array(1) AS array<int>)) AS q FROM sales
SELECT arrays_zip(cast(a AS array<int>), cast(c AS array<long>)) AS r, struct(cast(i AS int), st.K, st['V'], array(st)[0].k AS kk) AS q, (mp['x'], array(st)[0].k) AS u FROM edges
SELECT struct(r[0].k, r.v, m['x'], m['é']) AS z, r[0].k, r[0]['v'], s['a'], cast(r[0].k AS string), cast(s.a AS string), cast(m['x'] AS string) FROM nested WHERE id = 1
SELECT region, max(qty) AS qty FROM sales GROUP BY region HAVING sum(qty) > 10
SELECT region, sum(qty) AS qty FROM sales GROUP BY region HAVING sum(qty) > 10
SELECT upper(region) AS region, count(*) FROM sales GROUP BY region HAVING region = 'north'
SELECT upper(region) AS region, count(*) FROM sales GROUP BY upper(region) HAVING region = 'NORTH'
SELECT id, -qty AS qty, row_number() OVER (ORDER BY qty, id) AS rn FROM sales
SELECT id, (SELECT count(*) + 1 FROM shops h WHERE h.shop = s.shop) AS n, shop NOT IN (SELECT shop FROM shops) AS o, (shop, 'Ann') IN (SELECT shop, owner FROM shops) AS p FROM sales s
SELECT s.id, x.* FROM sales s, LATERAL (SELECT count(*) AS n, max(owner) AS o FROM shops h WHERE h.shop = s.shop) x
SELECT * FROM (SELECT region, paid, qty FROM sales) PIVOT (count(qty) FOR paid IN (true, false, NULL))
SELECT * FROM (SELECT shop, region, price FROM sales) PIVOT (avg(price) FOR region IN ('north', 'süd', 'none'))
SELECT cast(cast(unix_timestamp(t) / 300 AS int) * 300 AS timestamp), floor(unix_timestamp(t) / 300) * 300, round(cast(t AS double) / 60) * 60, timestamp_millis(unix_millis(t)), date_format(t, 'D'), date_format(t, 'kk:KK'), date_format(t, 'SSSSSSSSS'), dayofweek(t), weekofyear(t) FROM moments
SELECT to_timestamp(1700000000000), to_timestamp('1700000000000' / 1000), from_unixtime(1700000000000), cast(1700000000000 AS timestamp), to_date(from_unixtime(1700000000123 / 1000)), year(timestamp_seconds(1700000000000)), date_format(to_timestamp(1700000000000), 'yyyy-MM-dd'), to_json(struct(to_timestamp(1700000000000) AS t))
SELECT try_to_timestamp('1700000000'), try_cast('1700000000' AS timestamp), try_cast('202401' AS date), try_cast('2024-01-15T10' AS timestamp), try_cast('2024-01-15 10:00:00 +0000' AS timestamp), try_cast('2024-01-15 10:00:00,123' AS timestamp), try_cast('2024-01-15 10:00:00 AM' AS timestamp), try_cast('2024-01-15T10:00:00.000+0000' AS timestamp), try_cast('2024-01-15T10:00:00+01:00[Europe/Paris]' AS timestamp), try_cast('2024-01-15t10:00:00z' AS timestamp)
SELECT s, from_json(s, 't TIMESTAMP, d DATE', map('timestampFormat', 'dd/MM/yyyy HH:mm', 'dateFormat', 'MM/dd/yyyy')) FROM VALUES ('{"t":"01/02/2024 10:00","d":"02/29/2024"}'), ('{"t":"2024-02-01 10:00:00","d":"2024-02-29"}'), ('{"t":"1/2/2024 10:00","d":"2/9/2024"}'), ('{"t":1700000000}') AS t(s)
SELECT s, from_json(s, 'a INT, b DOUBLE, c BOOLEAN, m DECIMAL(10,2)') FROM VALUES ('{"a":"1","b":"1.5","c":"true","m":"$1"}'), ('{"a":1e2,"b":1,"c":1,"m":true}'), ('{"a":"","b":"","c":"","m":""}'), ('\ufeff{"a":1}'), ('{"a":1}{"a":2}'), ('{a:1}'), ('{"a":1 /* c */}'), ('{"a":+1}'), ('{"b":.5,"a":1}'), ('{"b":"Infinity","m":123456789.999}'), ('{"a":1,"z":[1,}'), ('{"a":1,"b":True}') AS t(s)
SELECT s, from_json(s, 'u STRUCT<id: INT, tags: ARRAY<STRING>>, m MAP<STRING, INT>, z INT') FROM VALUES ('{"u":{"id":"x","tags":["a",1,{"b":2}]},"m":{"a":1},"z":1}'), ('{"u":[{"id":1}],"m":{"a":"x","b":2},"z":2}'), ('{"u":"{\\"id\\":1}","m":[],"z":3}'), ('{"u":{"tags":"a"},"z":4}'), ('{"u":{},"m":{}}') AS t(s)
SELECT s, from_csv(s, 'a INT, d DATE, t TIMESTAMP, m DECIMAL(6,2), b BOOLEAN') FROM VALUES ('1,2024-02-29,2024-02-29T10:00:00Z,"1,234.5",TRUE'), (' 1, 2024-02-29, 2024-02-29 10:00, 1.5, true'), ('1.0,19000,1700000000,1e2,1'), ('#1'), ('') AS t(s)
SELECT s, from_csv(s, 'a STRING, b STRING', map('escape', '"')) FROM VALUES ('"'), ('a,"'), ('"a""'), ('"""'), ('a,""'), ('"a\\') AS t(s)
SELECT sum(m) / count(*), avg(m * n), sum(m * n) / nullif(sum(n), 0), round(avg(m), 2), cast(avg(n) AS decimal(5,2)), sum(i) / 3, sum(m) * 100 / sum(abs(m)), avg(y), sum(f), avg(w) FROM numbers WHERE id IN (1, 2, 3, 6, 8)
SELECT initcap("o'neil mc-donald_x éa"), trim('\u00a0a\t'), length(trim(' a\n')), split('a  b ', ' '), split('', ','), regexp_extract('abc', '(x)?abc', 1), regexp_extract('a\n', 'a$', 0), 'a\nb' LIKE 'a_b', 'a\r' RLIKE 'a.', regexp_replace('a.b', '.', '-'), regexp_replace('abc', 'x*', '-'), substring('abc', 0, 2), lpad('abcd', 2, '0'), replace('a', '', 'x'), instr('', ''), concat_ws(',', array('a', NULL), NULL, 'b')
SELECT id, first(qty, true) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) a, count(*) OVER (ORDER BY price RANGE BETWEEN 1.25 PRECEDING AND CURRENT ROW) b, stddev(score) OVER (ORDER BY id ROWS 1 PRECEDING) c, max_by(id, price) OVER (PARTITION BY region) d, percent_rank() OVER (ORDER BY day) e, lag(day, 1, '1900-01-01') OVER (ORDER BY id) f, lead(qty, 1, 0.5) OVER (ORDER BY id) g, sum(qty) OVER (ORDER BY paid, shop) h, nth_value(qty, 2) IGNORE NULLS OVER (ORDER BY id) i FROM sales
SELECT arrays_zip(z['P'], m['q'], m.r, A, e.c) AS r FROM (SELECT a, c, named_struct('p', a) AS z, map('q', a, 'r', a) AS m FROM edges) e
SELECT arrays_zip(z.*) AS r FROM (SELECT struct(a, c) AS z FROM edges)
SELECT skewness(x) FROM VALUES (1e-100D), (2e-100D), (7e-100D) AS t(x)
SELECT 1 IN (1.0, '1'), CASE WHEN true THEN 1 ELSE '2' END, if(true, '1', 2.5), array(1, '2'), coalesce(NULL, NULL), typeof(1 + NULL), typeof(NULL / NULL), 5 DIV 2.0, -5 % 2.5, '10' > '9', '10' > 9, 1 || 2
SELECT unix_timestamp(t) - unix_timestamp(u), extract(HOUR FROM t - u), cast(t - u AS string), (t - u) > INTERVAL 1 HOUR, cast(d - DATE '2020-01-01' AS int), cast(t - u AS bigint), timestampdiff(MINUTE, u, t), timestampdiff(YEAR, u, t) FROM moments
SELECT from_json(s, 'a INT').a, count(*), max(from_json(s, 'b STRING')) FROM documents WHERE from_json(s, 'b STRING').b IS NULL OR id < 12 GROUP BY 1
SELECT transform(array(s, NULL, '{"a":9}'), x -> from_json(x, 'a INT, b STRING')) AS r, CASE WHEN id % 2 = 0 THEN from_json(s, 'a INT') END AS c, from_json(NULL, 'a INT') AS n, from_json('{"a":1}', 'a INT, b DATE') AS k FROM documents
SELECT count(j), count(j.a), sum(j.a), count(j.b), max(j.b) FROM (SELECT from_json(CASE WHEN n % 7 > 0 THEN concat('{"a":', if(n % 3 = 0, 'null', string(n)), if(n % 5 = 0, '', concat(',"b":"a string of some length ', n, '"')), if(n % 11 = 0, '', '}')) END, 'a INT, b STRING') AS j FROM (SELECT explode(sequence(1, 9000)) AS n))
SELECT id, sum(price) OVER (PARTITION BY region ORDER BY day), avg(price) OVER (ORDER BY id ROWS 2 PRECEDING), price / sum(price) OVER () FROM sales
SELECT arrays_zip(named_struct('z', a).z, map('q', a)['q']) AS r FROM edges
-- ZONE America/New_York
-- FROM clocks
to_date(t), hour(t), date_trunc('DAY', t), date_trunc('HOUR', t), t + INTERVAL 24 HOURS, t + INTERVAL 1 DAY, u - t, timestampdiff(HOUR, t, u), datediff(u, t), months_between(u, t), unix_timestamp(s, 'yyyy-MM-dd HH:mm:ss')
t = z, z - t, coalesce(z, t), cast(z AS timestamp), date_format(z, 'HH:mm XXX'), unix_timestamp(z), to_json(struct(t, z, d)), hash(z), d + INTERVAL 3 HOURS, date_trunc('hour', z), from_unixtime(unix_timestamp(t))
