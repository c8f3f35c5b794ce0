SELECT count(s), count_if(b), sum(i), sum(m), sum(e), avg(i), mean(m), min(s), max(d), min_by(s, id), max_by(a, l), bool_and(b), every(b), bool_or(b), any(b), some(b), bit_and(i), bit_or(l), bit_xor(i) FROM edges
SELECT var_samp(i), variance(m), var_pop(j), stddev_samp(i), stddev(m), std(j), stddev_pop(m), covar_samp(i, j), covar_pop(m, j), percentile(i, 0.3), median(m) FROM edges
SELECT id, var_samp(d), var_pop(d), stddev(d), stddev_pop(e), covar_pop(d, e), median(d), sum(d), avg(d) FROM edges WHERE id <> 4 GROUP BY id
SELECT var_samp(d), var_pop(d), stddev(e), stddev_pop(e), covar_samp(d, e), corr(d, e), median(d), percentile(e, 0.1) FROM edges
SELECT id, first(s), first_value(a), any_value(d), last(st), last_value(m), collect_list(s), array_agg(i), collect_set(d), listagg(s), string_agg(s, '; '), mode(s) FROM edges GROUP BY id
SELECT length(listagg(s, '; ')), length(listagg(DISTINCT p)), mode(n), mode(length(p)), sort_array(collect_set(n)) FROM edges
SELECT try_sum(l), try_sum(i), try_sum(m), try_sum(e), try_avg(i), try_avg(m), try_avg(e) FROM edges WHERE id <> 5
SELECT corr(i, j), corr(m, n), skewness(j), skewness(n), kurtosis(j), kurtosis(n), skewness(d) FROM edges
SELECT id, corr(i, j), skewness(i), kurtosis(e), regr_slope(i, j), regr_intercept(i, j), regr_r2(i, j), regr_sxx(i, j), regr_sxy(i, j), regr_syy(i, j), regr_count(i, j), regr_avgx(i, j) FROM edges GROUP BY id
SELECT corr(i, 1) FROM edges
SELECT regr_count(m, j), regr_avgx(m, j), regr_avgy(n, j), regr_slope(m, j), regr_intercept(m, j), regr_r2(m, j), regr_sxx(m, j), regr_sxy(m, j), regr_syy(m, j), regr_r2(1, j), regr_r2(j, 1), regr_slope(j, 1), regr_intercept(j, 1) FROM edges
SELECT regr_avgy(m, j) FROM edges -- refused
SELECT percentile(j, array(0.25, 0.5, 1)), percentile(m, array(0.1)), percentile_approx(i, 0.5), approx_percentile(m, array(0, 0.3, 0.6, 0.95)), percentile_approx(e, 0.4, 100000), approx_percentile(day, 0.5), percentile_approx(t, 0.6) FROM edges
SELECT percentile(j, array(0.5, 2)) FROM edges
SELECT approx_count_distinct(s), approx_count_distinct(d), approx_count_distinct(m, 0.05), approx_count_distinct(st), approx_count_distinct(i) FILTER (WHERE id > 9) FROM edges
SELECT approx_count_distinct(s, 0.01) FROM edges -- refused
SELECT size, approx_count_distinct(n), approx_count_distinct(string(n)) FROM (SELECT size, explode(sequence(1, size)) AS n FROM VALUES (30), (399), (700), (1200), (1400), (1900), (2500), (2700), (20000) AS t(size)) GROUP BY size
SELECT percentile_approx(n * 7 % 1009, array(0.01, 0.07, 0.14, 0.28, 0.5, 0.55, 0.9, 0.999)) FROM (SELECT explode(sequence(1, 100)) AS n)
SELECT corr(i, j), skewness(i), mode(s), listagg(s), try_sum(i), bit_xor(i), regr_count(i, j), regr_sxx(i, j), regr_r2(i, j), percentile_approx(i, array(0.5)), percentile(i, array(0.5)) FROM edges WHERE id > 9
SELECT id, approx_count_distinct(p) OVER (ORDER BY id) AS seen, skewness(j) OVER (ORDER BY id) AS lean, bit_xor(j) OVER (ORDER BY id) AS bits FROM edges
SELECT id, row_number() OVER (ORDER BY s), rank() OVER (ORDER BY n), dense_rank() OVER (ORDER BY b), percent_rank() OVER (ORDER BY d), cume_dist() OVER (ORDER BY n), ntile(3) OVER (ORDER BY id), lag(s) OVER (ORDER BY id), lead(d, 2) OVER (ORDER BY id), nth_value(s, 3) OVER (ORDER BY id) FROM edges
