-- FROM nested
transform(a, x -> x + n), transform(a, (x, i) -> x * i), transform(t, X -> upper(x)), transform(r, e -> e.k), transform(a, n -> struct(n, id))
transform(a, x -> transform(a, y -> x + y)), transform(a, x -> transform(a, x -> x + 1)), transform(a, (x) -> NULL), transform(a, e -> e / 2)
transform(a, x -> 10 div (x - 3))
transform(sort_array(a), (x, i) -> nullif(x + 1, i + id)), transform(t, a1 -> left(a1 || 'x', id + 1))
filter(a, x -> x > 1), filter(a, (x, i) -> i % 2 = 0), filter(r, e -> e.v > 1), filter(t, x -> x IS NULL)
filter(a, x -> x)
exists(a, x -> x > 4), exists(a, x -> x > 9), exists(a, x -> x IS NULL), forall(a, x -> x > 0), forall(a, x -> x > 5), forall(t, x -> x <> '')
exists(a, x -> 3 div (x - 1) = 1), forall(a, x -> 3 div (x - 1) > 1)
aggregate(a, 0, (s, x) -> s + x), aggregate(a, 0L, (s, x) -> s + coalesce(x, 0), s -> s * 1.5), reduce(t, '', (s, x) -> concat_ws('-', s, x)), aggregate(t, n, (s, x) -> s + length(x), s -> coalesce(s, -1))
aggregate(a, named_struct('sum', 0, 'n', 0), (s, x) -> named_struct('sum', s.sum + x, 'n', s.n + 1), s -> try_divide(s.sum, s.n)) AS mean, aggregate(a, array(0), (s, x) -> concat(s, array(x))) AS list
aggregate(r, 0, (s, x) -> s + int(x.v < 2)), aggregate(a, 0Y, (s, x) -> tinyint(x)), aggregate(a, '', (s, x) -> string(x)), aggregate(r, 0.5F, (s, x) -> float(x.v))
aggregate(a, 0, (s, x) -> s + 0.5)
aggregate(a, 0, s -> s)
zip_with(a, t, (x, y) -> concat(y, x)), zip_with(a, array(10, 20), (x, y) -> coalesce(x, 0) + y), zip_with(r, a, (x, y) -> x.k = y)
array_sort(a), array_sort(t), array_sort(r), array_sort(array(a, array(3, NULL), array(3, 0), NULL))
array_sort(filter(a, x -> x IS NOT NULL), (l, r) -> r - l), array_sort(array('bb', 'a', 'cc', 'd', 'aa'), (l, r) -> length(l) - length(r)), array_sort(array(3, 2, 4, 1), (l, r) -> if(l % 2 < r % 2, -1, 1))
array_sort(a, (l, r) -> l - r)
array_sort(a, (l, r) -> l > r)
array_sort(array(m))
map_filter(m, (k, v) -> v > 1), map_filter(m, (k, v) -> k = 'x'), transform_keys(m, (k, v) -> upper(k)), transform_values(m, (k, v) -> k || v)
transform_keys(m, (k, v) -> 1)
transform_keys(m, (k, v) -> v)
map_zip_with(m, map('y', 0.5, 'z', 1.5), (k, p, q) -> coalesce(p, 0) + q), map_zip_with(map('z', 1), m, (k, p, q) -> k)
map_zip_with(map(1, 1), map(2L, 1), (k, p, q) -> k) -- refused
transform(m, x -> x)
transform(a, (x, x) -> x)
transform(a, (x, y, z) -> x)
transform(a, x -> (SELECT max(shop) FROM shops))
transform(a, x -> sum(x))
abs(x -> x)
x -> x
SELECT transform(a, x -> x + 1) AS b, count(*) FROM nested GROUP BY transform(a, y -> y + 1)
SELECT transform(a, x -> x + 1) AS b FROM nested GROUP BY transform(a, y -> y + 2)
SELECT transform(sort_array(collect_list(id)), x -> x + max(id)) AS b, transform(array(1), x -> x + sum(1) OVER ()) AS c FROM nested
SELECT id + 1 AS next, transform(a, x -> x + next) AS b, transform(b, x -> x + 1) AS c FROM nested
SELECT id, y FROM nested LATERAL VIEW explode(filter(a, x -> x > id)) v AS y WHERE exists(a, x -> x = y)
SELECT transform((SELECT sort_array(collect_list(shop)) FROM shops), (x, i) -> x + i + id) AS b FROM nested
SELECT id FROM nested n WHERE EXISTS (SELECT 1 FROM shops WHERE exists(n.a, x -> x = shop + 1))
-- FROM edges
transform(a, x -> x % 2), filter(w, x -> x > 'a'), exists(a, x -> x = j), forall(c, x -> x < i), aggregate(a, 0L, (s, x) -> s + x), reduce(w, s, (s, x) -> s || x), zip_with(a, c, (x, y) -> x < y)
array_sort(w), array_sort(array(d, e)), map_filter(mp, (k, v) -> v > 0), transform_keys(mp, (k, v) -> k || '!'), transform_values(mp, (k, v) -> -v), map_zip_with(mp, mp, (k, p, q) -> p = q)
