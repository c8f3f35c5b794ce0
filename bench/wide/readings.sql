-- Readings ${first} to before ${end}, two seconds apart, of 108 fields each. The keys come in the order of their names.
CREATE OR REPLACE TEMP MACRO pick(i, salt, choices) AS (hash(hash(i) + salt::UHUGEINT) % choices::UBIGINT)::BIGINT;
CREATE OR REPLACE TEMP MACRO part(i) AS {
  n0: pick(i, 0, 1000), n1: pick(i, 1, 1000), n2: pick(i, 2, 1000), n3: pick(i, 3, 1000), ok: pick(i, 4, 10) > 0,
  s0: 'label ' || pick(i, 5, 8), s1: 'mode ' || pick(i, 6, 3), s2: 'serial ' || pick(i, 7, 1000000),
  state: {code: 'code ' || pick(i, 8, 20), level: pick(i, 9, 5)}, x0: pick(i, 10, 100000) / 8, x1: pick(i, 11, 1000) / 4};
COPY (SELECT pick(i, 20, 2000) AS device, {lat: pick(i, 21, 9000) / 128, lon: pick(i, 22, 18000) / 128} AS geo, i AS id,
    [{note: 'note ' || pick(i, 30 + k, 100), price: pick(i, 40 + k, 10000) / 4, quantity: 1 + pick(i, 50 + k, 5),
      sku: 'sku ' || pick(i, 60 + k, 300)} FOR k IN range(pick(i, 23, 5))] AS items,
    part(8 * i) AS p0, part(8 * i + 1) AS p1, part(8 * i + 2) AS p2, part(8 * i + 3) AS p3,
    part(8 * i + 4) AS p4, part(8 * i + 5) AS p5, part(8 * i + 6) AS p6, part(8 * i + 7) AS p7,
    strftime(TIMESTAMP '2026-01-01' + to_seconds(2 * i), '%Y-%m-%dT%H:%M:%S') AS sent, device % 50 AS site,
    ['tag ' || pick(i, 70 + k, 10) FOR k IN range(pick(i, 24, 4))] AS tags, 'v' || pick(i, 25, 3) AS version
  FROM range(${first}, ${end}) AS t(i)) TO '${file}' (FORMAT json);
