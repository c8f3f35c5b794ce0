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
