-- Ten kinds of view. They are repeated for each of 20 fields: ${part}.${field}.
CREATE MATERIALIZED VIEW alerts_${n} AS
SELECT id, device, sent_at, ${part}.${field} AS value, ${part}.state.code AS code FROM readings WHERE ${part}.${field} >= 950;

CREATE MATERIALIZED VIEW devices_${n} AS
SELECT device, count(*) AS readings, sum(${part}.${field}) AS total, max(${part}.x0) AS peak FROM readings GROUP BY device;

CREATE MATERIALIZED VIEW days_${n} AS
SELECT to_date(sent_at) AS day, ${part}.s0 AS label, avg(${part}.${field}) AS mean, count_if(${part}.ok) AS sound
FROM readings GROUP BY to_date(sent_at), ${part}.s0;

CREATE MATERIALIZED VIEW items_${n} AS
SELECT item.sku, sum(item.quantity * ${part}.${field}) AS weighted
FROM readings LATERAL VIEW explode(items) AS item GROUP BY item.sku;

CREATE MATERIALIZED VIEW variety_${n} AS
SELECT site, count(DISTINCT ${part}.${field}) AS seen FROM readings WHERE array_contains(tags, 'tag 1') GROUP BY site;

CREATE MATERIALIZED VIEW medians_${n} AS
SELECT date_trunc('hour', sent_at) AS hour, percentile(${part}.${field}, 0.5) AS median
FROM readings GROUP BY date_trunc('hour', sent_at);

CREATE MATERIALIZED VIEW latest_${n} AS
SELECT device, id, ${part}.${field} AS value FROM readings
QUALIFY row_number() OVER (PARTITION BY device ORDER BY id DESC) = 1;

CREATE MATERIALIZED VIEW zones_${n} AS
SELECT zone, count(*) AS readings, min(${part}.${field}) AS lowest FROM readings JOIN sites USING (site) GROUP BY zone;

CREATE MATERIALIZED VIEW codes_${n} AS
SELECT code, count(*) AS alerts FROM alerts_${n} GROUP BY code;

CREATE MATERIALIZED VIEW top_${n} AS
SELECT device, total FROM devices_${n} ORDER BY total DESC, device LIMIT 10;
