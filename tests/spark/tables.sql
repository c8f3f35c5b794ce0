CREATE TEMPORARY VIEW numbers AS VALUES
  (1, 7, 2, 10000000000L, 3Y, 1.5D, 2.5F, 12.35BD, 3.0001BD, 12345678901234567890.123456789012345678BD, true),
  (2, -7, 2, -9L, -128Y, -2.5D, -0.1F, -12.35BD, -0.5BD, -0.000000000000000005BD, false),
  (3, 0, -3, 0L, 0Y, 0D, 0F, 0BD, 7BD, 0BD, true),
  (4, 2147483647, 0, 9223372036854775807L, 127Y, 1e300D, 3e38F, 999.99BD, 0BD, 99999999999999999999.999999999999999999BD, false),
  (5, -2147483648, -1, -9223372036854775808L, -1Y, double('NaN'), float('-Infinity'), -999.95BD, 0.0003BD, -1BD, NULL),
  (6, 1255, 10, 1700000000L, 15Y, 1.005D, 16777217F, 0.05BD, 9.9999BD, 0.5BD, true),
  (7, NULL, 0, NULL, NULL, NULL, NULL, NULL, 0BD, NULL, NULL),
  (8, 45, NULL, 3L, 1Y, -0.00012345678D, 1e-5F, 100BD, NULL, 33.333333333333333333BD, false)
AS t(id, i, j, l, y, d, f, m, n, w, b);

CREATE TEMPORARY VIEW strings AS VALUES
  (1, 'hello big  world', 'l', 3), (2, '', '', 0), (3, '  Padded\t ', ' ', 1), (4, 'naïve café ÉCOLE', 'é', -2),
  (5, 'straße ΟΔΟΣ İı ǆ', 'ß', 20), (6, '日本語😀e\u0301\u00a0', '本', 2), (7, 'a,b,,c,', ',', -1), (8, NULL, 'a', 1),
  (9, 'abc', NULL, NULL), (10, 'ab12-cd345 50% "q" \\_\n', 'ab', -30), (11, 'aaaa', 'aa', 2)
AS t(id, s, p, n);

CREATE TEMPORARY VIEW numerals AS VALUES
  (1, '12'), (2, ' -7 '), (3, '+3'), (4, '1.5'), (5, '1e3'), (6, ''), (7, 'abc'), (8, NULL), (9, '2147483648'),
  (10, '-9223372036854775808'), (11, '.5'), (12, '5.'), (13, 'NaN'), (14, '-inf'), (15, '0x10'), (16, '1_000'),
  (17, '1d'), (18, 'YES'), (19, '0'), (20, '\t99.995\n'), (21, '1e-7'), (22, '١٢'), (23, '-'), (24, '1e400')
AS t(id, s);

CREATE TEMPORARY VIEW moments AS VALUES
  (1, DATE '2024-02-29', TIMESTAMP '2024-02-29 13:05:09.123456', TIMESTAMP '2023-01-31 14:00:00', 1),
  (2, DATE '2021-01-03', TIMESTAMP '2021-01-03 00:00:00', TIMESTAMP '2021-03-03 00:00:00', -13),
  (3, DATE '1969-12-31', TIMESTAMP '1969-12-31 23:59:59.5', TIMESTAMP '1970-01-01 00:00:00', 0),
  (4, DATE '0001-01-01', TIMESTAMP '1582-10-10 12:00:00', TIMESTAMP '1582-09-10 12:00:01', 400),
  (5, DATE '9999-12-31', TIMESTAMP '2024-03-10 02:30:00', TIMESTAMP '2024-11-03 01:30:00', 12),
  (6, DATE '2023-01-31', TIMESTAMP '2024-12-30 09:00:00.01', TIMESTAMP '2050-07-01 12:00:00', NULL),
  (7, NULL, NULL, TIMESTAMP '2000-01-01 00:00:00', 2)
AS t(id, d, t, u, n);

CREATE TEMPORARY VIEW stamps AS VALUES
  (1, '2024-02-29'), (2, '2024-2-9 1:2:3'), (3, '2024-02-29T13:05:09.1234567Z'), (4, '2024-02-29 13:05:09+02:00'),
  (5, '2023-02-29'), (6, '2024'), (7, '2024-07'), (8, ' 2024-07-01 10:20 '), (9, '20240701'), (10, '07/01/2024'),
  (11, ''), (12, NULL), (13, '2024-07-01 10:20:30 Europe/Paris'), (14, '2024-07-01 24:00:00'), (15, '2024-07-01 junk'),
  (16, '2024-07-01 10:20:30'), (17, '2024-07-01T10:20:30.5-0330'), (18, '1 jul 24 9:05 pm'), (19, '2024-07-01T'),
  (20, '2024-07-01 10:20:30 UTC'), (21, '+12024-07-01'), (22, '-0044-03-15'), (23, '20240701102030')
AS t(id, s);

CREATE TEMPORARY VIEW nested AS VALUES
  (1, array(3, 1, 3, 2), array('b', 'a'), map('x', 1, 'y', 2), named_struct('a', 1, 'b', 'one'), array(named_struct('k', 1, 'v', 1.5D)), 1),
  (2, array(), array(), map(), named_struct('a', NULL, 'b', 'two'), array(), 0),
  (3, array(NULL, 5, NULL), array('é"\n', NULL), map('x', NULL), named_struct('a', 1, 'b', NULL), array(NULL, named_struct('k', NULL, 'v', 1e10D)), -1),
  (4, NULL, NULL, NULL, NULL, NULL, 2),
  (5, array(3), array(''), map('é', 7), named_struct('a', -1, 'b', ''), array(named_struct('k', 2, 'v', NULL)), NULL)
AS t(id, a, t, m, s, r, n);

CREATE TEMPORARY VIEW sales AS VALUES
  (1, 'north', 1, 10, 1.25BD, 0.5D, DATE '2024-01-01', true), (2, 'north', 2, -4, 20.10BD, 1.5D, DATE '2024-01-02', false),
  (3, 'north', 1, 10, NULL, NULL, DATE '2024-01-05', NULL), (4, 'süd', 3, 7, 0.01BD, -2D, DATE '2024-02-01', true),
  (5, 'süd', NULL, NULL, 0.02BD, 8D, DATE '2024-02-01', true), (6, NULL, 9, 2147483647, -3.33BD, 1D, NULL, false),
  (7, NULL, 2, 2147483647, 5BD, 1D, DATE '2024-03-01', NULL), (8, '', 1, NULL, NULL, NULL, DATE '2024-03-02', NULL)
AS t(id, region, shop, qty, price, score, day, paid);

CREATE TEMPORARY VIEW shops AS VALUES (1, 'Ann'), (2, 'Bo'), (2, 'Cy'), (4, 'Di'), (NULL, 'Ed') AS t(shop, owner);

CREATE TEMPORARY VIEW edges AS VALUES
  (1, 'Hello, World', 'o', 7, 3, 2, 10000000000L, 0.5D, 2.5D, 12.35BD, DATE '2024-02-29', TIMESTAMP '2024-02-29 13:05:09.123456', X'00FF41', true, array(3, 1, 3), array(1, 4), array('b', 'a'), map('x', 1, 'y', 2), named_struct('k', 1, 'v', 'one')),
  (2, '', '', 0, 0, 0, 0L, 0D, 0D, 0BD, DATE '1970-01-01', TIMESTAMP '1970-01-01 00:00:00', X'', false, array(), array(), array(), map(), named_struct('k', 0, 'v', '')),
  (3, 'naïve Éß 日本😀', 'É', -7, -2, -2, -9L, -2.5D, -0.75D, -12.25BD, DATE '1969-12-31', TIMESTAMP '1969-12-31 23:59:59.5', X'C3A9', true, array(-1, NULL, 5, NULL), array(NULL, 5), array('é', NULL, ''), map('é', NULL), named_struct('k', -1, 'v', 'é"\n')),
  (4, ' a,b,,12 \t', ',', 2147483647, 65, 20, 9223372036854775807L, 1.7976931348623157e308D, 4.9e-324D, 999.99BD, DATE '9999-12-31', TIMESTAMP '9999-12-31 23:59:59.999999', X'7F80', false, array(2147483647), array(-2147483648), array('a', 'a'), map('z', 2147483647), named_struct('k', 2147483647, 'v', ' ')),
  (5, '-12', '1', -2147483648, -1, 1, -9223372036854775808L, double('NaN'), double('-Infinity'), -999.99BD, DATE '0001-01-01', TIMESTAMP '0001-01-01 00:00:00', X'31', true, array(1, 2), array(2, NULL, 2), array('-12'), map('x', -1), named_struct('k', NULL, 'v', NULL)),
  (6, NULL, 'a', NULL, 1, 1, NULL, NULL, 1D, NULL, NULL, NULL, NULL, NULL, NULL, array(1), NULL, NULL, NULL),
  (7, 'abc', NULL, 255, NULL, NULL, 20L, 1D, NULL, 0.05BD, DATE '2021-01-03', TIMESTAMP '2021-01-03 12:00:00', X'616263', false, array(NULL), NULL, array(NULL), map('', 0), named_struct('k', 2, 'v', 'a,b'))
AS t(id, s, p, i, j, n, l, d, e, m, day, t, x, b, a, c, w, mp, st);

CREATE TEMPORARY VIEW documents AS VALUES
  (1, '{"a":1,"b":"x","c":[1,2,3],"d":{"e":1.50,"f":[{"g":1},{"g":"é"},{"h":2}]},"t":"2024-02-29T13:05:09.5+02:00"}'),
  (2, ''), (3, NULL), (4, '{}'), (5, '[]'), (6, 'null'), (7, '{"a":1'), (8, 'junk'), (9, '{"a":null,"b":null,"c":null,"d":null}'),
  (10, ' {\n "a" : -0 , "b" : { "k" : [ 1e2, "\\u00e9\\n\\/" , true] }, "c" : [ ] }\n'),
  (11, '{"a":"7","b":12.50,"c":[1,"x",3],"d":{"e":"NaN","f":7},"t":1700000000}'),
  (12, '{"a":2147483648,"b":true,"c":[null,[4,[5]]],"d":{"e":"1.5"},"t":"2024-02-29"}'),
  (13, '[{"a":1,"b":"p"},{"a":2,"b":"q"}]'), (14, '[{"a":5}]'), (15, '{"A":1,"a":2,"a":3,"b":"日本😀","b c":4} trailing'),
  (16, '{\'a\':4,\'b\':\'it"s\'}'), (17, '{"a":1.0,"b":"","c":"","d":"","t":""}'), (18, '[1,[2,3],null,"s"]'), (19, '"text"'), (20, '12'),
  (21, '{"a":NaN,"b":"z"}'), (22, '{"b":"first","a":01}'), (23, '{"b":"tab\there"}'), (24, '  '), (25, '{"a":3,"d":{"e":2,"f":[{"g":1},7]},"b":"k",}'),
  (26, '{"a":null,"a":8,"d":{"e":-1e400,"f":[null,{"g":12345678901234567890123}]},"t":"junk"}'), (27, '[{"a":"x","b":"p"},null,{"a":2}]')
AS t(id, s);

CREATE TEMPORARY VIEW links AS VALUES
  (1, 'https://user:pw@www.example.com:8443/a/b%20c.html?q=1&lang=fr&e=#top'), (2, ''), (3, NULL), (4, 'http://example.com'),
  (5, '/only/path?q=a+b%26'), (6, 'mailto:me@example.com?q=2'), (7, 'http://exa mple.com/'), (8, 'http://under_score.example/é?q=日本'),
  (9, 'http://[::1]:80/?xq=1&q=2'), (10, 'http://192.0.2.1:/?#'), (11, 'http://example.com/%zz'), (12, 'file:///etc/x'), (13, 'example.com/a|b'),
  (14, '%C3%A9+%e6%97%A5%FF*~'), (15, 'http://example.1com:x/'), (16, 'http://'), (17, '//Example.COM./p?q=[1]'), (18, '1a:b'), (19, 'http://300.1.1.1/a#b#c')
AS t(id, s);

CREATE TEMPORARY VIEW clocks AS
SELECT id, timestamp(s || 'Z') AS t, timestamp(u || 'Z') AS u, CAST(s AS TIMESTAMP_NTZ) AS z, date(s) AS d, s FROM VALUES
  (1, '2024-03-10 02:30:00', '2024-03-10 07:30:00'), (2, '2024-03-09 07:30:00', '2024-04-10 06:30:00'),
  (3, '2024-11-03 01:30:00', '2024-11-03 05:30:00'), (4, '2024-11-03 06:30:15.25', '2024-10-03 05:30:00'),
  (5, '2024-11-02 05:30:00', '2024-11-04 06:30:00'), (6, '2018-11-04 00:00:00', '2018-11-04 13:00:00'),
  (7, '2018-02-18 02:30:00', '2018-01-01 01:00:00'), (8, '1880-06-30 23:59:59', '1969-12-31 23:59:59.5'),
  (9, '2100-07-01 03:00:00', '2024-02-10 07:30:00'), (10, NULL, '2024-04-06 15:15:00'), (11, '2024-04-06 15:15:00', NULL),
  (12, '2024-10-06 02:15:00', '2024-10-05 15:45:00'), (13, '2024-11-04 04:30:00', '2024-12-01 02:00:00')
AS v(id, s, u);
