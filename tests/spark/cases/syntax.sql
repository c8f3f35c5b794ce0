SELECT INTERVAL '1-2' YEAR TO MONTH, INTERVAL -'1-2' YEAR TO MONTH, INTERVAL '-1 02' DAY TO HOUR, INTERVAL '1 2:03' DAY TO MINUTE, INTERVAL '+1 02:03:04.5' DAY TO SECOND, INTERVAL '100:03' HOUR TO MINUTE, INTERVAL -'-1:2:3' HOUR TO SECOND, INTERVAL '90:04.000001' MINUTE TO SECOND, INTERVAL +2 DAYS
SELECT INTERVAL '1-12' YEAR TO MONTH
SELECT INTERVAL '1 24' DAY TO HOUR
SELECT INTERVAL '1' DAY TO HOUR
SELECT INTERVAL '1-2' MONTH TO DAY
SELECT INTERVAL '1 day 2 hours', INTERVAL '2' WEEK, INTERVAL 1.5 SECONDS, INTERVAL 1 YEAR -2 MONTHS, INTERVAL '-3' HOUR, INTERVAL 'interval 1 day'
SELECT INTERVAL 1 MONTH 1 DAY
SELECT "a\"b" 'c''d', '\u00e9\101\t\%\q', r'\n', X'1f', 1Y, 1S, 1L, 1.5F, 1D, 1e2BD, .5, 5., 1E-2, -2147483648, 9223372036854775808
SELECT 1 AS `a.b`, `a.b` + 1, '12'::INT + 1, -'1'::INT, '2024-01-01'::DATE::STRING, 7 DIV 2, 7 <=> NULL, 'ab' RLIKE '^a', ! true, 1 == 1
SELECT id + 1 AS x, x, s AS y, y.a, y.a + 1, CAST(x AS STRING), struct(x) FROM nested
SELECT id FROM sales WHERE (region, shop) IN (('north', 1), ('süd', int(NULL)), (string(NULL), 9))
SELECT id, (shop, qty) = (1, 10) AS a, (shop, qty) < (2, 0) AS b, (shop, qty) NOT IN ((1, 10), (2, -4)) AS c FROM sales
SELECT * EXCEPT (s.a, a, t, m, r) FROM nested
SELECT s.* EXCEPT (a) FROM nested
SELECT n.* EXCEPT (a, t, m, r, s) FROM nested n
SELECT * EXCEPT (o.s.b, o.id) FROM (SELECT struct(id, s, n) AS o FROM nested)
SELECT * EXCEPT (s.nothing) FROM nested
SELECT * EXCEPT (s, s.a) FROM nested
SELECT * EXCEPT (id.a) FROM nested
SELECT id, x FROM nested, LATERAL explode(a) v(x)
SELECT id, v.* FROM nested JOIN LATERAL posexplode(a) v ON pos > 0
SELECT id, key, value FROM nested LEFT JOIN LATERAL explode(m) -- refused
SELECT id, x FROM nested LEFT JOIN LATERAL explode(a) v(x) ON x > 2
SELECT id, x FROM nested CROSS JOIN LATERAL explode_outer(a) v(x)
SELECT id, twice, next FROM sales, LATERAL (SELECT id * 2 AS twice), LATERAL (SELECT twice + 1 AS next)
SELECT * FROM shops, LATERAL (SELECT shop, owner AS name)
SELECT id, owner FROM sales s JOIN LATERAL (SELECT owner FROM shops WHERE shop = s.shop) ON owner <> 'Bo'
SELECT id, owner FROM sales s LEFT JOIN LATERAL (SELECT * FROM shops h WHERE h.shop = s.shop ORDER BY owner DESC LIMIT 1)
SELECT id, n FROM sales s, LATERAL (SELECT count(*) AS n FROM shops WHERE shop = s.shop)
SELECT id FROM sales s RIGHT JOIN LATERAL (SELECT s.id AS x) ON true
SELECT id FROM sales s, (SELECT s.id AS x)
SELECT region, count(*) FROM sales GROUP BY ALL
SELECT count(*), 1 AS one FROM sales WHERE id < 0 GROUP BY ALL
SELECT shop + 1 AS s, sum(qty) AS q, q + s AS t FROM sales GROUP BY 1
SELECT id, sum(qty) FILTER (WHERE paid) OVER (ORDER BY id) AS a FROM sales
SELECT id, last(price) IGNORE NULLS OVER w AS a, lag(score, 1) IGNORE NULLS OVER (ORDER BY id) AS b FROM sales WINDOW w AS (ORDER BY id ROWS 2 PRECEDING)
SELECT id, sum(id) OVER v AS a, max(id) OVER (w) AS b FROM sales WINDOW w AS (PARTITION BY region), v AS (ORDER BY id)
SELECT id, k, v FROM nested LATERAL VIEW OUTER inline(r) x LATERAL VIEW explode(a) y AS e WHERE e > 2
SELECT /*+ REPARTITION(3), COALESCE(1) */ id FROM sales DISTRIBUTE BY region
SELECT id FROM sales SORT BY region
SELECT id FROM sales CLUSTER BY region
SELECT * FROM (TABLE shops)
SELECT id FROM sales LIMIT 1 + 1 -- refused
SELECT d, f FROM numbers ORDER BY f DESC, d -- ordered
SELECT x, count(*) FROM VALUES (0D), (-0D), (double('NaN')), (-double('NaN')), (NULL) t(x) GROUP BY x
SELECT double('NaN') = double('NaN'), double('NaN') > double('Infinity'), 0D = -0D, array(double('NaN')) = array(double('NaN')), array(1, NULL) = array(1, NULL), array(NULL) < array(1)
-- FROM numbers
CAST(y AS INTERVAL DAY), CAST(y AS INTERVAL MONTH), CAST(y AS INTERVAL HOUR TO MINUTE), CAST(INTERVAL '1 02:03' DAY TO MINUTE AS INTERVAL HOUR), CAST(INTERVAL 14 MONTHS AS INTERVAL YEAR)
-w, abs(w), 0 - w, -(-w)
-- FROM nested
CAST(s.a AS STRING), try_cast(nested.s.b AS INT), string(s.a), try_cast(nested.n AS STRING), s.a::LONG
-- FROM edges
i << j, l >> 3, i >>> 28, 1 + 1 << 2 & 12, CAST(array(array(1)) AS ARRAY<ARRAY<LONG>>)
SELECT percentile_cont(0.3) WITHIN GROUP (ORDER BY price), percentile_cont(0.3) WITHIN GROUP (ORDER BY qty DESC), percentile_disc(0.5) WITHIN GROUP (ORDER BY id), percentile_disc(0.25) WITHIN GROUP (ORDER BY score DESC), percentile_disc(0) WITHIN GROUP (ORDER BY id) FILTER (WHERE id > 2) AS f FROM sales
SELECT id, percentile_cont(0.5) WITHIN GROUP (ORDER BY qty) OVER (PARTITION BY region) AS a, percentile_disc(0.5) WITHIN GROUP (ORDER BY qty) OVER (PARTITION BY region) AS b FROM sales
SELECT listagg(region, ',') WITHIN GROUP (ORDER BY shop DESC, id), string_agg(id) WITHIN GROUP (ORDER BY day NULLS LAST, id DESC), listagg(DISTINCT region, '|') WITHIN GROUP (ORDER BY region) FROM sales
SELECT listagg(DISTINCT region) WITHIN GROUP (ORDER BY id) FROM sales
SELECT sum(id) WITHIN GROUP (ORDER BY id) FROM sales
