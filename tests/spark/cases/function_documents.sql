-- FROM edges
get_json_object(s, '$'), get_json_object(to_json(st), '$.v'), get_json_object('{"o":1,"É":2}', '$.' || p), json_array_length(s), json_array_length(to_json(a)), json_object_keys(s), json_object_keys(to_json(mp))
to_json(st), to_json(a), to_json(mp), from_json(s, 'k INT'), from_json(to_json(st), 'k INT, v STRING'), from_json(to_json(mp), 'MAP<STRING, BIGINT>')
from_json(to_json(struct(s, i, l, d, e, m, day, t, x, b, a)), 's STRING, i INT, l BIGINT, d DOUBLE, e FLOAT, m DECIMAL(5,1), day DATE, t TIMESTAMP, b BOOLEAN, a ARRAY<SMALLINT>') AS back
from_json(to_json(struct(x)), 'x BINARY') -- refused
SELECT from_json(to_json(struct(i, day, t, u)), 'i TINYINT, day TIMESTAMP_NTZ, t TIMESTAMP_NTZ, u TIMESTAMP_NTZ') AS back FROM (SELECT *, CAST(t AS TIMESTAMP_NTZ) AS u FROM edges)
from_json('{"d":"' || date_format(t, 'dd/MM/yyyy') || '","t":"' || date_format(t, 'yyyyMMdd HH') || '"}', 'd DATE, t TIMESTAMP', map('dateFormat', 'dd/MM/yyyy', 'timestampFormat', 'yyyyMMdd HH')) AS back
from_json('{"m":"' || s || '","n":"1,234.5"}', 'm DECIMAL(6,0), n DECIMAL(6,0)') AS back
json_tuple(to_json(st), 'k', 'v', p)
to_csv(st), to_csv(struct(s, i, d, m, day, t, b))
from_csv(s, 'a STRING, b STRING, c INT, d INT'), from_csv(s, 'a INT'), from_csv(s, 'a STRING, b STRING', map('sep', ' ', 'nullValue', 'abc'))
from_csv(to_csv(struct(s, i, d, m, day, t, b, st.v)), 's STRING, i SMALLINT, d DOUBLE, m DECIMAL(5,1), day DATE, t TIMESTAMP, b BOOLEAN, v STRING') AS back
from_csv(s, 'a STRING, b STRING', map('mode', 'FAILFAST'))
from_csv('"' || s || '" ,"a""b",x"y', 'a STRING, b STRING, c STRING', map('escape', '"')) AS doubled, from_csv('1,"x' || s, 'a INT, b STRING') AS open
url_encode(s), url_decode(url_encode(s)), try_url_decode(s), try_parse_url(s, 'PATH')
parse_url(s, 'PATH')
-- FROM numerals
from_csv(s, 'a INT'), from_csv(s, 'a DOUBLE'), from_csv(s, 'a DECIMAL(12,1)'), from_csv(s, 'a BOOLEAN'), from_csv(s, 'a BIGINT')
from_json('[' || s || ']', 'ARRAY<INT>') AS i, from_json('[' || s || ']', 'ARRAY<DOUBLE>') AS d, from_json('[' || s || ']', 'ARRAY<DECIMAL(12,1)>') AS m, from_json('[' || s || ']', 'ARRAY<STRING>') AS s
-- FROM stamps
from_json('["' || s || '"]', 'ARRAY<DATE>') AS d, from_json('["' || s || '"]', 'ARRAY<TIMESTAMP>') AS t, from_json('{"n":"' || s || '"}', 'n TIMESTAMP_NTZ') AS n
from_csv(s, 'a DATE'), from_csv(s, 'a TIMESTAMP')
-- FROM documents
get_json_object(s, '$'), get_json_object(s, '$.a'), get_json_object(s, '$.b'), get_json_object(s, '$.d.e'), get_json_object(s, "$['b c']"), get_json_object(s, '$.b.k[1]'), get_json_object(s, '$[0]'), get_json_object(s, '$[2]')
get_json_object(s, '$.c[*]'), get_json_object(s, '$[*].a'), get_json_object(s, '$[*].b'), get_json_object(s, '$.d.f[*].g'), get_json_object(s, '$.c[*][*]'), get_json_object(s, '$[1][*]'), get_json_object(s, '$[*]'), get_json_object(s, '$.c[0]')
get_json_object(s, 'a'), get_json_object(s, '$.*'), get_json_object(s, '$..a'), get_json_object(s, '$[-1]'), get_json_object(s, ''), get_json_object(s, NULL), get_json_object(s, '$.A')
json_array_length(s), json_object_keys(s)
json_tuple(s, 'a', 'b', 'd', 'missing')
from_json(s, 'a INT, b STRING, c ARRAY<INT>, d STRUCT<e DOUBLE, f ARRAY<STRUCT<g INT>>>, t TIMESTAMP')
from_json(s, 'STRUCT<a: DOUBLE, `b c`: BIGINT, b: BOOLEAN, d: MAP<STRING, DECIMAL(4,1)>, t: DATE>'), from_json(s, 'a STRING, c ARRAY<ARRAY<STRING>>').c
from_json(s, 'ARRAY<STRUCT<a INT, b STRING>>'), from_json(s, 'ARRAY<STRING>'), from_json(s, 'ARRAY<MAP<STRING, INT>>')
from_json(s, '{"type":"struct","fields":[{"name":"a","type":"long","nullable":true,"metadata":{}}]}')
from_json(s, 'a INT', map('mode', 'FAILFAST'))
from_json(s, 'INT')
from_json(s, 'a INT', map('allowComments', 'true')) -- refused
from_json(s, 'a INT, _corrupt_record STRING') -- refused
SELECT from_json(s, 'MAP<STRING, STRING>'), from_json(s, 'MAP<STRING, INT>') FROM documents WHERE id NOT IN (15, 26)
SELECT id, one, two FROM documents LATERAL VIEW json_tuple(s, 'a', 'b') v AS one, two
SELECT get_json_object(s, '$[0]'), get_json_object(s, '$[1]'), from_json(s, 'ARRAY<STRING>') FROM VALUES ('["a\\ud83dz","\\ud83d\\ude00"]') AS t(s)
-- FROM links
try_parse_url(s, 'HOST'), try_parse_url(s, 'PATH'), try_parse_url(s, 'QUERY'), try_parse_url(s, 'REF'), try_parse_url(s, 'PROTOCOL'), try_parse_url(s, 'FILE'), try_parse_url(s, 'AUTHORITY'), try_parse_url(s, 'USERINFO'), try_parse_url(s, 'host')
try_parse_url(s, 'QUERY', 'q'), try_parse_url(s, 'QUERY', 'e'), try_parse_url(s, 'HOST', 'q'), url_encode(s), try_url_decode(s)
parse_url(s, 'HOST')
parse_url(s, 'QUERY', 'lang')
url_decode(s)
SELECT url_decode(s) FROM VALUES ('%E6%97x'), ('%E9a'), ('%F0%9F%98'), ('%C0%80'), ('%80%80'), ('a%00b') AS t(s)
-- FROM documents
get_json_object(s, '$.d.f[1].g'), get_json_object(s, '$.d'), get_json_object(s, '$. a'), get_json_object(s, '$.a '), get_json_object(s, ' $.a'), get_json_object(s, '$[ 0]'), get_json_object(s, "$['a']"), get_json_object(s, '$.c[1][1][0]'), get_json_object(s, '$.d.f[*]'), get_json_object(s, '$.')
from_json(s, 'A INT'), from_json(s, 'a INT NOT NULL, b STRING COMMENT "x"'), from_json(s, 'd STRUCT<f: ARRAY<STRUCT<g: STRING>>>').d.f.g, from_json(s, 'a TINYINT, c ARRAY<DOUBLE>, d STRUCT<e FLOAT>')
SELECT x.a, x.b FROM (SELECT explode(from_json(s, 'ARRAY<STRUCT<a: BIGINT, b: STRING>>')) AS x FROM documents)
SELECT from_json(s, 'a INT, m MAP<STRING, ARRAY<INT>>, b INT') FROM VALUES ('{"a":200,"m":{"x":[1,"q"],"y":[2]},"b":1}'), ('{"m":{"x\\"\\u00e9":[]},"a":1e2,"b":-5}'), ('{"a":1,"z":{"a":2},"b":[3]}'), ('{"a":1 "b":2}'), ('{"a":tru,"b":2}') AS t(s)
SELECT from_json(s, '`it''s $1` INT, `a"b` STRING') AS odd FROM VALUES ('{"its $1":1,"it\'s $1":2,"a\\"b":"x"}') AS t(s)
