-- FROM nested
s.a, s.B, s['b'], r.k, m['x'], m.y, nested.s.a, s.a + 1, (s).b
s.c
a[0]
a[n]
r[0].v
element_at(a, n)
try_element_at(a, 2), try_element_at(a, -5), get(a, n), element_at(m, 'x'), try_element_at(m, 'é')
size(a), size(m), cardinality(t), array_size(a), map_keys(m), map_values(m)
array(id, n, 1.5), array(), array(NULL), array(t, t), map(id, n), map('a', 1, 'b', 2.5), map()
map(n, 1)
map(1, 1, id, 2)
struct(id, n + 1, s.a, n AS other), named_struct('x', a, 'y y', s), (id, n), struct(s.*) AS z
array_contains(a, 3), array_contains(a, n), array_contains(t, 'a'), array_contains(a, 3.0)
array_join(t, '-'), array_join(t, '-', '?'), array_join(a, ''), array_max(a), array_min(t), array_distinct(a)
sort_array(a), sort_array(a, false), reverse(a), concat(a, array(1.5)), a || a
sequence(1, n), sequence(n, 3L), sequence(0, 10, id)
sequence(1, 3, n)
transform(a, x -> x + 1)
SELECT id, explode(a) FROM nested
SELECT id, explode_outer(a) AS x FROM nested
SELECT posexplode(t), id FROM nested
SELECT posexplode_outer(m) AS (p, k, v) FROM nested
SELECT explode(m) FROM nested
SELECT id, inline_outer(r) FROM nested
SELECT id, x, e.y FROM nested LATERAL VIEW explode(a) d AS x LATERAL VIEW OUTER explode(t) e AS y
SELECT * FROM explode(array(1, 2))
SELECT explode(array(array(1), array(2, 3))) AS x
SELECT explode(array(s)) AS x FROM nested
SELECT explode(a) + 1 FROM nested
SELECT explode(sort_array(collect_set(n))) FROM nested
SELECT s.* FROM nested
SELECT id FROM nested ORDER BY a, id -- ordered
SELECT id FROM nested ORDER BY s DESC, id -- ordered
SELECT max(s), min(s), min(a), max_by(id, s), count(DISTINCT s) FROM nested
SELECT a, count(*) FROM nested GROUP BY a
SELECT DISTINCT m FROM nested
SELECT inline(r) FROM nested
SELECT id, posexplode(m) FROM nested
SELECT posexplode_outer(a) FROM nested
SELECT explode_outer(m) FROM nested
SELECT id, explode(a) AS x, count(*) OVER () AS n FROM nested
SELECT x, count(*) FROM nested LATERAL VIEW explode(a) AS x GROUP BY x
