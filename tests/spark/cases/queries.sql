SELECT * FROM sales s INNER JOIN shops h ON s.shop = h.shop
SELECT * FROM sales s LEFT JOIN shops h ON s.shop = h.shop
SELECT * FROM sales s RIGHT OUTER JOIN shops h ON s.shop = h.shop
SELECT * FROM sales s FULL JOIN shops h ON s.shop = h.shop
SELECT * FROM sales s LEFT SEMI JOIN shops h ON s.shop = h.shop
SELECT * FROM sales s ANTI JOIN shops h ON s.shop = h.shop
SELECT * FROM (SELECT id, shop FROM sales)  JOIN shops USING (shop)
SELECT * FROM (SELECT id, shop FROM sales) LEFT JOIN shops USING (shop)
SELECT * FROM (SELECT id, shop FROM sales) RIGHT JOIN shops USING (shop)
SELECT * FROM (SELECT id, shop FROM sales) FULL JOIN shops USING (shop)
SELECT * FROM (SELECT id, shop FROM sales) SEMI JOIN shops USING (shop)
SELECT shop, s.shop, h.* FROM sales s FULL JOIN shops h USING (shop)
SELECT id, owner FROM sales NATURAL JOIN shops
SELECT id, owner FROM sales, shops WHERE sales.shop <=> shops.shop
SELECT count(*) FROM sales CROSS JOIN shops JOIN shops b
SELECT id, a.owner, b.owner FROM sales s LEFT JOIN (shops a JOIN shops b ON a.owner < b.owner AND a.shop = b.shop) ON s.shop = a.shop
SELECT id, owner FROM sales s FULL JOIN shops h ON s.shop > h.shop OR h.owner = 'Ed' AND id = 1
SELECT shop FROM sales JOIN shops ON true
SELECT /*+ BROADCAST(h) */ ID, S.Region, `qty` FROM sales s JOIN shops h ON s.shop = h.shop
SELECT * EXCEPT (region, day), id FROM sales
SELECT DISTINCT region, paid FROM sales
SELECT id + 1 AS a, a * 2 AS b, id + 1 AS id, id AS c FROM sales
SELECT id, (SELECT max(owner) FROM shops h WHERE h.shop = s.shop) AS o, (SELECT count(*) FROM shops WHERE shop = s.shop) AS n, (SELECT 1) FROM sales s
SELECT (SELECT owner FROM shops) FROM sales
SELECT (SELECT shop, owner FROM shops) FROM sales
SELECT id FROM sales WHERE shop IN (SELECT shop FROM shops)
SELECT id FROM sales WHERE shop NOT IN (SELECT shop FROM shops)
SELECT id FROM sales WHERE shop NOT IN (SELECT shop + 0.0 FROM shops WHERE shop > 0)
SELECT id FROM sales WHERE (shop, 'Bo') IN (SELECT shop, owner FROM shops)
SELECT id FROM sales WHERE (shop, 'Bo') NOT IN (SELECT shop, owner FROM shops)
SELECT id FROM sales s WHERE EXISTS (SELECT 1 FROM shops WHERE shop = s.shop) AND NOT EXISTS (SELECT * FROM shops h WHERE h.shop = s.id)
SELECT id, ln((SELECT max(shop) FROM shops)) AS a, nullif(shop, (SELECT min(shop) FROM shops)) AS b FROM sales
SELECT shop, count(*) FROM sales GROUP BY shop HAVING count(*) > (SELECT count(*) FROM shops WHERE owner > 'D')
SELECT shop FROM sales UNION SELECT shop FROM shops
SELECT shop AS a FROM sales UNION ALL SELECT price FROM sales UNION ALL SELECT NULL
SELECT shop FROM sales UNION ALL SELECT '5'
SELECT shop FROM sales INTERSECT SELECT shop FROM shops
SELECT shop FROM sales INTERSECT ALL SELECT shop FROM shops
SELECT shop FROM sales EXCEPT SELECT shop FROM shops
SELECT shop FROM sales EXCEPT ALL SELECT shop FROM shops
SELECT 1 UNION ALL SELECT 1 UNION SELECT 2 UNION ALL SELECT 2 INTERSECT SELECT 2 MINUS SELECT 1
SELECT 1 UNION SELECT 1, 2
SELECT day FROM sales UNION SELECT paid FROM sales
(SELECT id FROM sales ORDER BY id DESC LIMIT 2) UNION ALL (SELECT shop FROM shops) ORDER BY id DESC -- ordered
SELECT * FROM ((SELECT 1 AS a) UNION (SELECT 2)) x JOIN ((SELECT 1 AS b) y CROSS JOIN (SELECT 3 AS c) z) ON a = b
WITH a AS (SELECT shop FROM shops), b(n) AS (SELECT shop + 1 FROM a) SELECT * FROM a JOIN b ON shop = n JOIN a c USING (shop)
WITH shops AS (SELECT shop * 10 AS shop FROM shops) SELECT * FROM (WITH x AS (SELECT * FROM shops) SELECT * FROM x)
SELECT region, qty FROM sales ORDER BY qty, region DESC -- ordered
SELECT id FROM sales ORDER BY qty DESC NULLS FIRST, -id LIMIT 5 OFFSET 1 -- ordered
SELECT -id AS id FROM sales ORDER BY id -- ordered
SELECT -id AS id FROM sales ORDER BY sales.id -- ordered
SELECT region, id FROM sales ORDER BY 1 DESC, 2 -- ordered
SELECT region, id FROM sales ORDER BY ALL -- ordered
SELECT DISTINCT shop + 1 AS s FROM sales ORDER BY -s -- ordered
SELECT d FROM numbers ORDER BY d -- ordered
SELECT DISTINCT shop FROM sales ORDER BY id
SELECT id FROM sales ORDER BY 2
SELECT id FROM sales LIMIT -1
SELECT id FROM sales LIMIT 0
VALUES (1, 'a'), (2.5, NULL)
SELECT * FROM VALUES 1, 2 AS t(x)
SELECT * FROM (VALUES (1, 2), (3, 4)) t(a, b) WHERE t.a > 1
VALUES (1), ('a')
SELECT id FROM sales WHERE qty
SELECT id FROM sales WHERE NULL
SELECT id FROM sales WHERE shop <> 1 AND 10 / (shop - 1) > 2
SELECT nothing FROM sales
SELECT id AS order, qty limit2, day year, 1 AS `a b`, 2 AS `x``y` FROM sales
SELECT id FROM (SELECT * FROM sales WHERE shop <> 1) WHERE 10 / (shop - 1) > 2
SELECT s FROM numerals WHERE id < 4 AND s > 0
SELECT s.id FROM sales s WHERE qty > (SELECT avg(qty) FROM sales WHERE region = s.region)
SELECT id, shop IN (SELECT shop FROM shops) AS a, EXISTS (SELECT 1 FROM shops h WHERE h.shop = s.shop) AS b FROM sales s
SELECT sum(qty * (SELECT count(*) FROM shops)) AS a, max(id) IN (SELECT 8) AS b FROM sales
SELECT sum(id), (SELECT max(shop) FROM shops) FROM sales GROUP BY region
SELECT s.id FROM sales s LEFT JOIN shops h ON h.shop = s.shop AND h.shop IN (SELECT id FROM sales WHERE id > 1)
SELECT id, id FROM sales ORDER BY id DESC -- ordered
SELECT * FROM (SELECT id, id FROM sales) ORDER BY 2 DESC -- ordered
SELECT count(*), shop + 1 AS s FROM sales GROUP BY shop + 1 ORDER BY shop + 1 -- ordered
SELECT shop AS id FROM sales ORDER BY id + qty * 0L, sales.id -- ordered
SELECT CAST(CAST(id AS STRING) AS INT), CAST(id + 1 AS LONG), -(id), NOT (id > 1) FROM sales
SELECT id, shop NOT IN (SELECT shop FROM shops) AS a, shop NOT IN (SELECT 1) AS b, (shop IN (SELECT 1)) IS NULL AS c FROM sales
SELECT id FROM sales WHERE id = 1 OR shop NOT IN (SELECT shop FROM shops WHERE shop > 1)
