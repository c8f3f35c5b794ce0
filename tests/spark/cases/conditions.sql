-- FROM numbers
i = j, i <> j, i != j, i == j, i < l, i <= d, m > n, m >= 12, f = 2.5, f > -0.1, i = '7', d <=> d, w = m
i = 7.0, y < 1000, m = '12.35', b = 'true', d > 1e308, i = f
b = 1
b AND i > 0, b OR i > 0, NOT b, !b, b AND NULL, b OR b OR b OR b OR b
i AND b
b IS TRUE, b IS NOT TRUE, b IS FALSE, b IS UNKNOWN, i IS NULL, i IS NOT NULL, isnull(d), isnotnull(d)
i IS DISTINCT FROM j, i IS NOT DISTINCT FROM NULL, equal_null(i, j)
i BETWEEN 0 AND 45, m NOT BETWEEN -1 AND n, i BETWEEN j AND NULL
i IN (7, 0), i IN (7, NULL), i NOT IN (j, 45), m IN (100, 0.05), i IN ('7', 45), d IN (1.5, double('NaN'))
(i, j) IN ((7, 2), (0, 0))
CASE WHEN i > 0 THEN i WHEN i < 0 THEN m END, CASE j WHEN 2 THEN 'two' WHEN NULL THEN 'null' ELSE 'other' END
CASE WHEN b THEN 1 ELSE '2' END, CASE WHEN b THEN NULL END, CASE WHEN b THEN f ELSE i END
CASE WHEN i THEN 1 END
CASE WHEN b THEN 1 ELSE b END
if(b, i, d), if(NULL, 1, 2), if(b, m, 0)
coalesce(i, l, 0), coalesce(m, n), coalesce(NULL, NULL), nvl(i, 0.5), ifnull(d, 0), nvl2(i, m, j), coalesce(w, l)
nullif(i, 7), nullif(i, 7.0), nullif(m, 0), nullif(y, 1000), nullif(i + 0L, j)
isnan(d), isnan(f), isnan(i), nanvl(d, 0), nanvl(f, f)
greatest(i, j), least(i, j, m), greatest(d, 0), least(NULL, f)
greatest(i, '1')
greatest(i)
-- FROM strings
s = p, s < p, s > 'n', s IN ('', 'abc'), greatest(s, p), nullif(s, '')
s LIKE 'a%', s LIKE '%é%', s LIKE '___', s NOT LIKE '', s LIKE '%\%%', s LIKE '%\\\\\_%', s LIKE concat('%', p), s LIKE '日_語__%'
s ILIKE '%école', s ILIKE 'HELLO%'
s LIKE '%!%%' ESCAPE '!' AS x
SELECT s LIKE 'a\\b' FROM strings
s LIKE ANY ('a%', '%d') AS x, s NOT LIKE ALL ('a%', NULL) AS y
-- FROM nested
a = array(3), s = named_struct('a', 1, 'b', NULL), a <=> a, s <> s
a < array(3, 1), a > array(NULL), s < named_struct('a', 1, 'b', 'a'), s >= s
m = m
-- FROM strings
like(s, 'a%'), ilike(s, 'A%'), rlike(s, 'a')
-- FROM numbers
CASE WHEN i > 0 THEN 'a' END = 'a', if(b, '1', 2.5), coalesce(string(i), 0), l = '3', l > 2.5 AS above, m = d, f = d, -d = 0
m = 12.351, m < 12.351, w = 0.5, w > 1000000000000000000000000.5, l = 9223372036854775806D, y IN (3, 300), m BETWEEN 0 AND 12.349
i BETWEEN '1' AND 7.5
'10' BETWEEN i AND '9' AS x
nullif(d, d), nullif(f, 2.5), nanvl(i, 0), nvl2(NULL, 1, 2), nvl(NULL, NULL)
coalesce(j, 1 / j), coalesce(j, 1 / j) + 1, CASE WHEN j = 0 THEN 0 WHEN i / j > 1 THEN i / j END
round(d * 100) / 100, round(2.675D, 2), round(0.5D), round(-0.4D), round(1e22, 2), round(i / 7, 3), round(m / 7, 2), round(f / 3, 2)
CAST(d AS DECIMAL(38,2)) IS NULL AS x
i + 1 > 2147483646, y + y > 0
