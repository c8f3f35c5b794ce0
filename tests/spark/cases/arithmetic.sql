-- FROM numbers
i + j
y + y
l + i
d + j
f + f
f + j
m + n
m + 3
w + n
w + w
m + d
i + '2'
i - j
y - y
l - i
d - j
f - f
f - j
m - n
m - 3
w - n
w - w
m - d
i - '2'
i * j
y * y
l * i
d * j
f * f
f * j
m * n
m * 3
w * n
w * w
m * d
i * '2'
i / j
y / y
l / i
d / j
f / f
f / j
m / n
m / 3
w / n
w / w
m / d
i / '2'
i % j
y % y
l % i
d % j
f % f
f % j
m % n
m % 3
w % n
w % w
m % d
i % '2'

i DIV j
l div j
m DIV n
d DIV 2
y DIV -1Y
m * l
m + NULL
NULL + NULL
NULL / 2
'1' + '2'
'6' / '2'
b + 1
i / 2
i % 3
m / 100.0
i * 1.5
i / 1000.0
-i
-m, -d, +y
- - 1, 1 - -1, 2 * 3 + 4 % 3 - 1
i & j, i | l, i ^ j, ~y
pmod(i, j)
pmod(m, n)
pmod(d, -2), pmod(d, 2), mod(i, 4)
try_divide(i, j), try_divide(m, n), try_divide(d, d)
j <> 0 AND i / j > 1
j = 0 OR i / j > 1
CASE WHEN j <> 0 THEN i / j END, if(j = 0, 0, 1 / j), coalesce(id, 1 / 0)
abs(i)
abs(m), abs(d), abs(f)
sign(i), signum(d), sign(m)
round(d), round(d, 2), round(d, -1), round(d, 7), round(f, 1), round(f)
round(m), round(m, 1), round(m, 5), round(n, 3)
round(m, -1), round(m, -5)
round(w, 17)
round(i, -1)
round(y, -1)
round(l, 2), round('2.5'), round(NULL)
ceil(d), floor(d), ceil(f), ceil(m), floor(m), floor(w), ceil(i), floor('1.5')
ceiling(n)
ceil(l), floor(l)
sqrt(d), cbrt(i), exp(j), pow(d, j), power(j, 0.5), pow(1, d)
ln(d), log(i), log(2, d), log(j, 8), log10(d), log2(i), log1p(d)
sin(j), cos(j), tan(j), atan(d), tanh(d), atan2(d, j), degrees(j), radians(j), pi(), e()
asin(d), acos(d)
sin(f), cos(f), tan(f)
1, -1, 2147483648, 9223372036854775808, 1.50, 0.05, .5, 1., 1e2, 1L, 1S, 1Y, 1.5F, 1D, 1BD, 1.5e2BD, -0.0D, 0.0
128Y
1e999
negative(m), positive(d), ceiling(d), ceiling(i), ceiling(m), power(j, 2)
