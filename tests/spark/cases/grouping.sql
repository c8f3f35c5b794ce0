SELECT region, shop, sum(qty), count(*), count(shop), grouping(region), grouping(shop), grouping_id() FROM sales GROUP BY ROLLUP(region, shop)
SELECT region, shop, paid, max(region), count(DISTINCT shop), grouping_id(region, shop, paid) FROM sales GROUP BY CUBE(region, shop, paid)
SELECT region, shop, avg(price), grouping_id() FROM sales GROUP BY GROUPING SETS ((shop), (region, shop), (), region, (shop))
SELECT region, shop, count(*), grouping_id() FROM sales GROUP BY region, shop WITH ROLLUP
SELECT region, shop, count(*), grouping_id() FROM sales GROUP BY region, shop WITH CUBE
SELECT region, shop, paid, count(*), grouping_id() FROM sales GROUP BY shop, paid, region GROUPING SETS ((region), (shop, region))
SELECT region, count(*), grouping_id() FROM sales GROUP BY shop GROUPING SETS ((region), (shop, paid))
SELECT region, shop, paid, count(*), grouping_id() FROM sales GROUP BY ROLLUP(shop), paid, CUBE(region, shop)
SELECT region, shop, paid, count(*), grouping_id() FROM sales GROUP BY ROLLUP((region, shop), paid)
SELECT region, shop, paid, count(*), grouping_id() FROM sales GROUP BY GROUPING SETS (ROLLUP(region, shop), GROUPING SETS (paid), CUBE(shop))
SELECT upper(region) AS r, month(day), count(*), grouping_id() FROM sales GROUP BY ROLLUP(r, 2)
SELECT coalesce(region, 'all') AS name, shop + 1, sum(shop + 1) FROM sales GROUP BY CUBE(region, shop)
SELECT region, shop, count(*) FROM sales GROUP BY CUBE(region, shop) HAVING grouping(shop) = 1
SELECT region, shop, shop % 2, count(*) FROM sales GROUP BY ROLLUP(region, shop % 2, shop)
SELECT region, count(*) FROM sales GROUP BY ROLLUP(region) ORDER BY grouping(region), region -- ordered
SELECT region, rank() OVER (PARTITION BY grouping(region) ORDER BY sum(id)) AS place FROM sales GROUP BY ROLLUP(region)
SELECT region, shop FROM sales GROUP BY ROLLUP(region, shop) HAVING region IS NULL
SELECT region, count(*) FROM sales WHERE id < 0 GROUP BY ROLLUP(region)
SELECT count(*) FROM sales WHERE id < 0 GROUP BY GROUPING SETS (())
SELECT count(*), grouping_id() FROM sales GROUP BY GROUPING SETS ((), ())
SELECT count(*) FROM sales GROUP BY ()
SELECT region, count(*), grouping_id() FROM sales GROUP BY ROLLUP(region, region)
SELECT s.a, count(*) FROM nested GROUP BY CUBE(s.a, a)
SELECT b, grouping(b), grouping_id(b), count(*) FROM edges GROUP BY ROLLUP(b)
SELECT 'x' AS c, count(*) FROM sales GROUP BY ROLLUP(c) -- refused
SELECT grouping(region) FROM sales GROUP BY region
SELECT grouping(shop) FROM sales GROUP BY ROLLUP(region)
SELECT grouping_id(shop, region) FROM sales GROUP BY ROLLUP(region, shop)
SELECT region FROM sales WHERE grouping(region) = 0 GROUP BY ROLLUP(region)
SELECT shop FROM sales GROUP BY ROLLUP(region)
SELECT count(*) FROM sales GROUP BY ROLLUP(region, ())
SELECT count(*) FROM nested GROUP BY ROLLUP(m) -- refused
