-- FROM numbers
try_cast(i AS BOOLEAN) AS i, try_cast(l AS BOOLEAN) AS l, try_cast(d AS BOOLEAN) AS d, try_cast(f AS BOOLEAN) AS f, try_cast(m AS BOOLEAN) AS m, try_cast(w AS BOOLEAN) AS w, try_cast(b AS BOOLEAN) AS b
try_cast(i AS TINYINT) AS i, try_cast(l AS TINYINT) AS l, try_cast(d AS TINYINT) AS d, try_cast(f AS TINYINT) AS f, try_cast(m AS TINYINT) AS m, try_cast(w AS TINYINT) AS w, try_cast(b AS TINYINT) AS b
try_cast(i AS INT) AS i, try_cast(l AS INT) AS l, try_cast(d AS INT) AS d, try_cast(f AS INT) AS f, try_cast(m AS INT) AS m, try_cast(w AS INT) AS w, try_cast(b AS INT) AS b
try_cast(i AS BIGINT) AS i, try_cast(l AS BIGINT) AS l, try_cast(d AS BIGINT) AS d, try_cast(f AS BIGINT) AS f, try_cast(m AS BIGINT) AS m, try_cast(w AS BIGINT) AS w, try_cast(b AS BIGINT) AS b
try_cast(i AS FLOAT) AS i, try_cast(l AS FLOAT) AS l, try_cast(d AS FLOAT) AS d, try_cast(f AS FLOAT) AS f, try_cast(m AS FLOAT) AS m, try_cast(w AS FLOAT) AS w, try_cast(b AS FLOAT) AS b
try_cast(i AS DOUBLE) AS i, try_cast(l AS DOUBLE) AS l, try_cast(d AS DOUBLE) AS d, try_cast(f AS DOUBLE) AS f, try_cast(m AS DOUBLE) AS m, try_cast(w AS DOUBLE) AS w, try_cast(b AS DOUBLE) AS b
try_cast(i AS DECIMAL(4,1)) AS i, try_cast(l AS DECIMAL(4,1)) AS l, try_cast(d AS DECIMAL(4,1)) AS d, try_cast(f AS DECIMAL(4,1)) AS f, try_cast(m AS DECIMAL(4,1)) AS m, try_cast(w AS DECIMAL(4,1)) AS w, try_cast(b AS DECIMAL(4,1)) AS b
try_cast(i AS DECIMAL(38,20)) AS i, try_cast(l AS DECIMAL(38,20)) AS l, try_cast(d AS DECIMAL(38,20)) AS d, try_cast(f AS DECIMAL(38,20)) AS f, try_cast(m AS DECIMAL(38,20)) AS m, try_cast(w AS DECIMAL(38,20)) AS w, try_cast(b AS DECIMAL(38,20)) AS b
try_cast(i AS STRING) AS i, try_cast(l AS STRING) AS l, try_cast(d AS STRING) AS d, try_cast(f AS STRING) AS f, try_cast(m AS STRING) AS m, try_cast(w AS STRING) AS w, try_cast(b AS STRING) AS b
try_cast(i AS TIMESTAMP) AS i, try_cast(d AS TIMESTAMP) AS d, try_cast(f AS TIMESTAMP) AS f, try_cast(m AS TIMESTAMP) AS m
try_cast(i AS DATE) AS i, try_cast(l AS DATE) AS l, try_cast(d AS DATE) AS d, try_cast(f AS DATE) AS f, try_cast(m AS DATE) AS m, try_cast(w AS DATE) AS w, try_cast(b AS DATE) AS b
CAST(l AS INT) + 0
CAST(d AS INT) + 0
CAST(m AS TINYINT) + 0
CAST(d AS DECIMAL(5,2)) + 0
CAST(m AS DECIMAL(4,1)) + 0
CAST(i AS DECIMAL(5,2)) + 0
CAST(m AS DECIMAL(5,4)) + 0
CAST(i AS STRING), i::string, (i)::double::string, CAST(m AS DECIMAL), CAST(i AS VARCHAR(1)), CAST(NULL AS INT)
int(m), bigint(j), double(m), float(i), string(d), boolean(j), smallint(y), tinyint(j), timestamp(j), string(j + 1L)
string(d * 1e7), string(d / 3), string(d / 1000), string(1e7), string(9999999D), string(0.001D), string(4.9e-324), string(1e23), string(f / 3F)
CAST(i AS BINARY)
-- FROM numerals
try_cast(s AS BOOLEAN)
try_cast(s AS TINYINT)
try_cast(s AS INT)
try_cast(s AS BIGINT)
try_cast(s AS FLOAT)
try_cast(s AS DOUBLE)
try_cast(s AS DECIMAL(4,1))
try_cast(s AS DECIMAL(38,20))
try_cast(s AS DECIMAL(4,2))
try_cast(s AS SMALLINT)
CAST(s AS INT)
s + 1
s * 1.5
hex(CAST(s AS BINARY)), string(binary(s))
-- FROM stamps
try_cast(s AS DATE)
try_cast(s AS TIMESTAMP)
try_cast(s AS TIMESTAMP_NTZ)
to_date(s)
-- FROM moments
CAST(t AS DATE), CAST(d AS TIMESTAMP), CAST(t AS STRING), CAST(d AS STRING), CAST(t AS TIMESTAMP_NTZ), date(t), timestamp(d)
CAST(t AS BIGINT), CAST(t AS DOUBLE), CAST(t AS DECIMAL(20,3)), try_cast(t AS INT)
CAST(d AS INT)
CAST(t - u AS BIGINT), CAST(d - DATE '2020-01-01' AS INT), CAST(t - u AS STRING)
to_json(struct(d, t, CAST(t AS TIMESTAMP_NTZ) AS z, t - u AS i)), to_json(map(u, 1, DATE '2020-01-01', 2)), to_json(map(DATE '2020-01-01', 2))
-- FROM nested
CAST(a AS ARRAY<STRING>), CAST(m AS MAP<STRING, DOUBLE>), CAST(s AS STRUCT<x: BIGINT, y: STRING>), try_cast(t AS ARRAY<INT>)
string(a), string(t), string(m), string(s), string(r)
to_json(a), to_json(t), to_json(m), to_json(s), to_json(r), to_json(struct(*)) AS whole
CAST(a AS INT)
-- FROM numbers
to_json(struct(i, l, d, f, m, w, b, X'00FF' AS x, NULL AS nothing))
-- FROM numerals
SELECT binary(s) = X'3132', boolean('no'), date('2020-01-01'), float('1.5'), try_cast(try_cast(s AS DOUBLE) AS INT) FROM numerals
