-- pipeline.sql as a plain DuckDB script that rebuilds every table into ${out}.
SET preserve_insertion_order = false;
COPY (SELECT * EXCLUDE (op, seq) FROM read_json('${landing}/customers/*.json', columns = {seq: 'BIGINT',
    op: 'VARCHAR', customer_id: 'BIGINT', customer: 'VARCHAR', segment: 'VARCHAR', country: 'VARCHAR'})
  QUALIFY row_number() OVER (PARTITION BY customer_id ORDER BY seq DESC) = 1 AND op <> 'D'
) TO '${out}/customers.parquet';
COPY (SELECT * EXCLUDE (seq) FROM read_json('${landing}/stores/*.json', columns = {seq: 'BIGINT',
    store_id: 'INT', region: 'VARCHAR', manager: 'VARCHAR'})
  QUALIFY row_number() OVER (PARTITION BY store_id ORDER BY seq DESC) = 1
) TO '${out}/stores.parquet';
COPY (SELECT * EXCLUDE (changed_at), changed_at AS __START_AT,
    lead(changed_at) OVER (PARTITION BY product_id ORDER BY changed_at) AS __END_AT
  FROM (FROM read_json('${landing}/products/*.json', columns = {changed_at: 'TIMESTAMP', product_id: 'INT',
      category: 'VARCHAR', price: 'DECIMAL(9,2)'})
    QUALIFY (category, price) IS DISTINCT FROM
      lag((category, price)) OVER (PARTITION BY product_id ORDER BY changed_at))
) TO '${out}/products.parquet';
COPY (SELECT * EXCLUDE (op, seq) FROM read_json('${landing}/sales/*.json', columns = {seq: 'BIGINT',
    op: 'VARCHAR', sale_id: 'BIGINT', sold_at: 'TIMESTAMP', customer_id: 'BIGINT', product_id: 'INT',
    store_id: 'INT', quantity: 'INT', status: 'VARCHAR'})
  QUALIFY row_number() OVER (PARTITION BY sale_id ORDER BY seq DESC) = 1 AND op <> 'D'
) TO '${out}/sales.parquet';
COPY (SELECT s.sale_id, s.sold_at, s.status, s.customer_id, c.segment, c.country, t.region, p.category,
    s.quantity * p.price AS amount
  FROM '${out}/sales.parquet' s
  JOIN '${out}/stores.parquet' t ON s.store_id = t.store_id
  JOIN '${out}/products.parquet' p ON s.product_id = p.product_id
    AND s.sold_at >= p.__START_AT AND (p.__END_AT IS NULL OR s.sold_at < p.__END_AT)
  LEFT JOIN '${out}/customers.parquet' c ON s.customer_id = c.customer_id
) TO '${out}/sale_details.parquet';
COPY (SELECT sold_at::DATE AS day, category, count(*) AS sales, sum(amount) AS revenue
  FROM '${out}/sale_details.parquet' WHERE status <> 'returned' GROUP BY ALL
) TO '${out}/daily_categories.parquet';
COPY (SELECT customer_id, count(*) AS sales, sum(amount) AS revenue, max(sold_at) AS last_sale
  FROM '${out}/sale_details.parquet' GROUP BY ALL
) TO '${out}/customer_values.parquet';
COPY (SELECT c.segment, t.region, count(*) AS sales, sum(s.quantity)::BIGINT AS units, avg(s.quantity) AS mean_units
  FROM '${out}/sales.parquet' s JOIN '${out}/customers.parquet' c ON s.customer_id = c.customer_id
  JOIN '${out}/stores.parquet' t ON s.store_id = t.store_id GROUP BY ALL
) TO '${out}/segment_regions.parquet';
COPY (SELECT p.category, count(*) AS sales, sum(s.quantity * p.price) AS value_today
  FROM '${out}/sales.parquet' s JOIN '${out}/products.parquet' p ON s.product_id = p.product_id
  WHERE p.__END_AT IS NULL GROUP BY ALL
) TO '${out}/stock_values.parquet';
