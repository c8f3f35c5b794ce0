SELECT region, count(*), count(1), count(qty), count(DISTINCT qty), count(shop, qty), count(DISTINCT shop, qty), count(NULL), count_if(paid) FROM sales GROUP BY region
SELECT region, sum(qty), sum(price), sum(score), sum(DISTINCT qty), sum(float(score)), sum(string(qty)), sum(NULL) FROM sales GROUP BY region
SELECT region, avg(qty), avg(price), mean(score), avg(DISTINCT price), avg(CAST(price AS DECIMAL(38,10))), avg(CAST(price AS DECIMAL(38,36)) / 100) FROM sales GROUP BY region
SELECT region, min(qty), max(price), min(day), max(region), min(paid), max(score) FROM sales GROUP BY region
SELECT region, min_by(id, price), max_by(qty, price), bool_and(paid), bool_or(paid), every(paid), any(paid), some(paid), bit_and(qty), bit_or(qty) FROM sales GROUP BY region
SELECT region, stddev(qty), stddev_samp(score), std(price), stddev_pop(score), variance(score), var_samp(qty), var_pop(price), covar_pop(shop, score), covar_samp(shop, score) FROM sales GROUP BY region
SELECT region, percentile(qty, 0.95), percentile(price, 0.5), percentile(score, 0), median(qty), median(price) FROM sales GROUP BY region
SELECT region, sort_array(collect_list(qty)), sort_array(collect_set(shop)), size(array_agg(day)) FROM sales GROUP BY region
SELECT region, sum(qty) FILTER (WHERE paid), count(*) FILTER (WHERE qty > 0), avg(price) FILTER (WHERE NOT paid), count_if(paid) FILTER (WHERE id > 1) FROM sales GROUP BY region
SELECT count(*), count(1), count(qty), count(DISTINCT qty), count(shop, qty), count(DISTINCT shop, qty), count(NULL), count_if(paid) FROM sales WHERE id < 0
SELECT sum(qty), sum(price), sum(score), sum(DISTINCT qty), sum(float(score)), sum(string(qty)), sum(NULL) FROM sales WHERE id < 0
SELECT avg(qty), avg(price), mean(score), avg(DISTINCT price), avg(CAST(price AS DECIMAL(38,10))), avg(CAST(price AS DECIMAL(38,36)) / 100) FROM sales WHERE id < 0
SELECT min(qty), max(price), min(day), max(region), min(paid), max(score) FROM sales WHERE id < 0
SELECT min_by(id, price), max_by(qty, price), bool_and(paid), bool_or(paid), every(paid), any(paid), some(paid), bit_and(qty), bit_or(qty) FROM sales WHERE id < 0
SELECT stddev(qty), stddev_samp(score), std(price), stddev_pop(score), variance(score), var_samp(qty), var_pop(price), covar_pop(shop, score), covar_samp(shop, score) FROM sales WHERE id < 0
SELECT percentile(qty, 0.95), percentile(price, 0.5), percentile(score, 0), median(qty), median(price) FROM sales WHERE id < 0
SELECT sort_array(collect_list(qty)), sort_array(collect_set(shop)), size(array_agg(day)) FROM sales WHERE id < 0
SELECT sum(qty) FILTER (WHERE paid), count(*) FILTER (WHERE qty > 0), avg(price) FILTER (WHERE NOT paid), count_if(paid) FILTER (WHERE id > 1) FROM sales WHERE id < 0
SELECT first(qty), last(qty), first(score, true), last(qty) IGNORE NULLS, any_value(qty), first_value(qty), last_value(qty) FROM sales WHERE id = 5
SELECT first(qty, true) AS a, last(qty, true) AS b FROM sales WHERE id IN (4, 5, 8)
SELECT sum(l) FROM numbers WHERE l > 0
SELECT sum(w) FROM numbers
SELECT avg(w) FROM numbers WHERE id <> 4
SELECT max(d), min(d), sum(d), avg(f), stddev(f), max(f), percentile(d, 0.5) FROM numbers
SELECT sum(paid) FROM sales
SELECT percentile(qty, 2) FROM sales
SELECT approx_count_distinct(qty) FROM sales
SELECT shop % 2, sum(qty) + 1, shop % 2 + 1 FROM sales GROUP BY shop % 2
SELECT upper(region) AS r, count(*) FROM sales GROUP BY r
SELECT region, shop, count(*) FROM sales GROUP BY 1, 2
SELECT region, 1 AS one, year(day), max(qty) FROM sales GROUP BY ALL
SELECT 'x' AS k, count(*) FROM sales WHERE id < 0 GROUP BY ALL
SELECT 'x' AS k, count(*) FROM sales WHERE id < 0 GROUP BY k
SELECT shop % 2 AS shop, count(*) FROM sales GROUP BY shop
SELECT region, sum(qty) AS total FROM sales GROUP BY region HAVING total > 7 AND count(*) > 1
SELECT region, sum(qty) AS qty FROM sales GROUP BY region HAVING qty > 7 AND max(qty) < 11
SELECT max(id) AS shop FROM sales GROUP BY shop HAVING shop = 1
SELECT 1 FROM sales HAVING true
SELECT sum(qty) AS total, total / count(*) AS mean FROM sales
SELECT region FROM sales GROUP BY region ORDER BY sum(id) DESC, region -- ordered
SELECT qty FROM sales GROUP BY region
SELECT sum(max(qty)) FROM sales
SELECT id FROM sales WHERE count(*) > 1
SELECT count(*) FROM sales GROUP BY 1
SELECT count() FROM sales
SELECT region FROM sales GROUP BY ROLLUP (region)
SELECT sum(y), avg(y), avg(i), sum(f), min(b), stddev(id), max(w), median(m), percentile(l, 0.3), var_pop(i) FROM numbers
SELECT d * 0 AS z, count(*) FROM numbers GROUP BY 1
SELECT stddev(qty), var_samp(qty), stddev_pop(qty), covar_samp(qty, id), avg(price) FROM sales WHERE id = 1
SELECT max(s), min(s), avg(n), count(DISTINCT lower(p)), count_if(NULL), max(NULL), max_by(s, NULL), bool_or(NULL) FROM strings
SELECT max(t - u), min(d), max_by(t, u) FROM moments
SELECT avg(t) FROM moments -- refused
SELECT sum(t - u) FROM moments -- refused
SELECT sum(s) FROM numerals WHERE id < 6
SELECT sum(price) / sum(qty), avg(price) * 100, round(avg(qty), 2), sum(price * qty), 100.0 * count_if(paid) / count(*) FROM sales
