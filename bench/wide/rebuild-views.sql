-- views.sql likewise.
COPY (SELECT id, device, sent_at, ${part}.${field} AS value, ${part}.state.code AS code
  FROM readings WHERE ${part}.${field} >= 950) TO '${out}/alerts_${n}.parquet';
COPY (SELECT device, count(*) AS readings, sum(${part}.${field})::BIGINT AS total, max(${part}.x0) AS peak
  FROM readings GROUP BY ALL) TO '${out}/devices_${n}.parquet';
COPY (SELECT sent_at::DATE AS day, ${part}.s0 AS label, avg(${part}.${field}) AS mean,
    count_if(${part}.ok)::BIGINT AS sound
  FROM readings GROUP BY ALL) TO '${out}/days_${n}.parquet';
COPY (SELECT item.sku, sum(item.quantity * value)::BIGINT AS weighted
  FROM (SELECT unnest(items) AS item, ${part}.${field} AS value FROM readings) GROUP BY ALL) TO '${out}/items_${n}.parquet';
COPY (SELECT site, count(DISTINCT ${part}.${field}) AS seen
  FROM readings WHERE list_contains(tags, 'tag 1') GROUP BY ALL) TO '${out}/variety_${n}.parquet';
COPY (SELECT date_trunc('hour', sent_at) AS hour, quantile_cont(${part}.${field}, 0.5) AS median
  FROM readings GROUP BY ALL) TO '${out}/medians_${n}.parquet';
COPY (SELECT device, id, ${part}.${field} AS value
  FROM readings QUALIFY row_number() OVER (PARTITION BY device ORDER BY id DESC) = 1) TO '${out}/latest_${n}.parquet';
COPY (SELECT zone, count(*) AS readings, min(${part}.${field}) AS lowest
  FROM readings JOIN '${out}/sites.parquet' USING (site) GROUP BY ALL) TO '${out}/zones_${n}.parquet';
COPY (SELECT code, count(*) AS alerts FROM '${out}/alerts_${n}.parquet' GROUP BY ALL) TO '${out}/codes_${n}.parquet';
COPY (SELECT device, total FROM '${out}/devices_${n}.parquet' ORDER BY total DESC, device LIMIT 10)
TO '${out}/top_${n}.parquet';
