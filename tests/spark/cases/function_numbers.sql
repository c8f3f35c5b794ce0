-- FROM edges
abs(d), abs(m), sign(d), signum(i), round(d, 1), round(m, 1), round(j, -1), ceil(d), ceiling(m), floor(d), floor(m), negative(j), positive(m)
bround(d), bround(e, 1), bround(m, 1), bround(m, -1), bround(j, -1), bround(float(m), 1), bround(j), rint(d), rint(e)
bround(i, -1)
ceil(m, 1), floor(m, 1), ceil(m, -1), floor(j, -1), ceil(l, -2), floor(double(m), 1), ceiling(m, 5), ceil(float(j), 0)
sqrt(d), cbrt(d), exp(d), expm1(d), pow(d, e), power(j, n), ln(d), log(d), log(j, d), log10(d), log2(d), log1p(d), pi(), e()
sin(e), cos(e), tan(e), asin(d), acos(d), atan(d), atan2(d, e), degrees(e), radians(d), cot(e), sec(e), csc(e)
sinh(d), cosh(d), tanh(d), asinh(d), asinh(e), asinh(-d), asinh(l), asinh(j * 1e-10), acosh(l), acosh(d), acosh(e), atanh(d), atanh(e), hypot(d, e), hypot(i, l), factorial(n), factorial(j)
mod(i, 3), pmod(i, 3), pmod(m, 7), try_divide(i, j), try_divide(m, n), try_mod(i, j), try_mod(m, n), try_mod(d, e)
try_add(i, j), try_subtract(i, 1), try_multiply(l, j), try_add(d, d), try_add(m, 1), try_multiply(m, 9999999999999999999999999999999999.9999), try_add(tinyint(j), 100Y), try_add(day, n), try_subtract(t, INTERVAL 1 DAY), try_add(i, '1')
try_add(i + 1, 1)
shiftleft(i, j), shiftleft(l, j), shiftright(i, j), shiftright(l, j), shiftrightunsigned(i, j), shiftrightunsigned(l, n), shiftleft(tinyint(j), 30)
bit_count(i), bit_count(l), bit_count(b), bit_count(tinyint(j)), bit_get(i, 31), getbit(l, 0)
bit_get(i, j)
width_bucket(d, -1, 3, 8), width_bucket(m, 100, -100, n), width_bucket(j, 0, e, 5), width_bucket(e, d, 0, l)
isnull(s), isnotnull(d), equal_null(s, p), if(b, s, p), coalesce(s, p), nvl(i, l), ifnull(m, 0), nvl2(s, i, j), nullif(s, p), isnan(d), nanvl(d, e), greatest(d, e), least(s, p)
nullifzero(i), nullifzero(m), nullifzero(d), zeroifnull(l), zeroifnull(m), zeroifnull(tinyint(j))
typeof(s), typeof(m), typeof(a), typeof(mp), typeof(st), typeof(NULL), typeof(t - t), typeof(x)
assert_true(b)
assert_true(i > 0, s)
raise_error(s)
if(i > 0, s, raise_error('not positive: ' || i))
coalesce(st, raise_error('no struct'))
boolean(i), tinyint(j), smallint(j), int(m), bigint(m), float(d), double(l), string(d), hex(binary(s)), date(t), timestamp(day), decimal(m)
CASE WHEN b THEN i WHEN n = 0 THEN m ELSE '1.25' END AS chosen
SELECT n % 24 AS size, sum(hash(string(d))) AS doubles, sum(hash(string(float(d)))) AS floats, sum(hash(string(round(d, 3)))) AS rounded, sum(hash(double(left(string(d), 9)))) AS parsed, sum(hash(try_cast(d AS DECIMAL(16,2)))) AS decimals FROM (SELECT n, xxhash64(n) / 9e18D * double('1e' || (n % 24 - 6)) AS d FROM (SELECT explode(sequence(1, 24000)) AS n)) WHERE abs(d) BETWEEN 1e-3 AND 1e7 GROUP BY 1
SELECT n % 24 AS size, sum(hash(string(d))) AS doubles, sum(hash(string(float(d)))) AS floats, sum(hash(string(round(d, 3)))) AS rounded, sum(hash(string(pow(2, n % 90 - 30)))) AS powers, sum(hash(string(n / 8))) AS eighths FROM (SELECT n, xxhash64(n) / 9e18D * double('1e' || (n % 24 - 6)) AS d FROM (SELECT explode(sequence(1, 24000)) AS n)) GROUP BY 1
SELECT sum(hash(a / b)) AS quotients, sum(hash(b / 8)) AS ties, sum(hash(CAST(b / 7 AS DECIMAL(9,1)))) AS narrow, sum(hash(bround(a, 1), format_number(b, 1), format_number(double(b), 1), format_string('%.1f', double(b)))) AS rounded FROM (SELECT CAST(hash(n) / 100 AS DECIMAL(12,2)) AS a, CAST(hash(-n) % 99999 / 100 + 0.001 AS DECIMAL(6,2)) AS b FROM (SELECT explode(sequence(1, 5000)) AS n)) WHERE b <> 0
SELECT coalesce(v, day), coalesce(v, t), coalesce(v, mp), coalesce(v, a), hex(coalesce(v, x)), coalesce(v, m), coalesce(array(v), array(day)) FROM (SELECT *, NULL AS v FROM edges)
