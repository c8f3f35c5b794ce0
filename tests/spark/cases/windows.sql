SELECT id, row_number() OVER (PARTITION BY region ORDER BY id DESC), ntile(3) OVER (ORDER BY id), cume_dist() OVER (ORDER BY qty) FROM sales
SELECT id, rank() OVER (ORDER BY qty), dense_rank() OVER (ORDER BY qty DESC), percent_rank() OVER (PARTITION BY paid ORDER BY qty NULLS LAST) FROM sales
SELECT id, lag(qty) OVER (ORDER BY id), lead(price, 2, 0) OVER (ORDER BY id), lag(qty, -1) OVER (PARTITION BY region ORDER BY id) FROM sales
SELECT id, lag(price) IGNORE NULLS OVER w AS a, lead(qty, 1, id) IGNORE NULLS OVER w AS b, nth_value(price, 3) OVER w AS c, nth_value(price, 3) IGNORE NULLS OVER w AS d FROM sales WINDOW w AS (ORDER BY id)
SELECT id, sum(qty) OVER (), sum(price) OVER (ORDER BY day), count(*) OVER (PARTITION BY region), avg(price) OVER (ORDER BY id ROWS 1 PRECEDING) FROM sales
SELECT id, max(qty) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING), count_if(paid) OVER (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING) FROM sales
SELECT id, sum(id) OVER (ORDER BY shop RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS a, sum(id) OVER (ORDER BY price DESC RANGE 2 PRECEDING) AS b FROM sales
SELECT id, count(*) OVER (ORDER BY day RANGE 3 PRECEDING) AS a, count(*) OVER (ORDER BY timestamp(day) RANGE BETWEEN INTERVAL 1 DAY PRECEDING AND CURRENT ROW) AS b FROM sales
SELECT id, first(price) OVER (ORDER BY id DESC), last(qty, true) OVER (ORDER BY id), first_value(price) IGNORE NULLS OVER (ORDER BY id DESC), last_value(id) OVER (ORDER BY id) FROM sales
SELECT id, collect_list(qty) OVER (ORDER BY id) AS a, stddev(score) OVER (ORDER BY id) AS b, max_by(id, price) OVER (ORDER BY id) AS c, percentile(qty, 0.5) OVER (PARTITION BY region) AS d FROM sales
SELECT region, sum(qty) / sum(sum(qty)) OVER () AS share, rank() OVER (ORDER BY count(*)) AS r FROM sales GROUP BY region HAVING count(*) > 1
SELECT id FROM sales ORDER BY row_number() OVER (ORDER BY id DESC) -- ordered
SELECT id, row_number() OVER (PARTITION BY 1 ORDER BY 1, id DESC) AS n FROM sales
SELECT row_number() OVER () FROM sales
SELECT rank() FROM sales
SELECT id FROM sales WHERE rank() OVER (ORDER BY id) = 1
SELECT count(DISTINCT qty) OVER () FROM sales
SELECT sum(qty) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 1 PRECEDING) FROM sales
SELECT id, rank() OVER (ORDER BY id) AS r FROM sales ORDER BY -r -- ordered
