-- Change feeds into three dimensions and a fact table, and views over their joins.
CREATE TEMPORARY VIEW customer_feed AS SELECT * FROM STREAM read_files('${landing}/customers', format => 'json',
  schema => 'seq BIGINT, op STRING, customer_id BIGINT, customer STRING, segment STRING, country STRING');
CREATE OR REFRESH STREAMING TABLE customers;
CREATE FLOW customer_changes AS AUTO CDC INTO customers FROM STREAM(customer_feed)
KEYS (customer_id) APPLY AS DELETE WHEN op = 'D' SEQUENCE BY seq COLUMNS * EXCEPT (op, seq);

CREATE TEMPORARY VIEW store_feed AS SELECT * FROM STREAM read_files('${landing}/stores', format => 'json',
  schema => 'seq BIGINT, store_id INT, region STRING, manager STRING');
CREATE OR REFRESH STREAMING TABLE stores;
CREATE FLOW store_changes AS AUTO CDC INTO stores FROM STREAM(store_feed)
KEYS (store_id) SEQUENCE BY seq COLUMNS * EXCEPT (seq);

CREATE TEMPORARY VIEW product_feed AS SELECT * FROM STREAM read_files('${landing}/products', format => 'json',
  schema => 'changed_at TIMESTAMP, product_id INT, category STRING, price DECIMAL(9,2)');
CREATE OR REFRESH STREAMING TABLE products;
CREATE FLOW product_changes AS AUTO CDC INTO products FROM STREAM(product_feed)
KEYS (product_id) SEQUENCE BY changed_at COLUMNS * EXCEPT (changed_at) STORED AS SCD TYPE 2;

CREATE TEMPORARY VIEW sale_feed AS SELECT * FROM STREAM read_files('${landing}/sales', format => 'json',
  schema => 'seq BIGINT, op STRING, sale_id BIGINT, sold_at TIMESTAMP, customer_id BIGINT, product_id INT,
             store_id INT, quantity INT, status STRING');
CREATE OR REFRESH STREAMING TABLE sales;
CREATE FLOW sale_changes AS AUTO CDC INTO sales FROM STREAM(sale_feed)
KEYS (sale_id) APPLY AS DELETE WHEN op = 'D' SEQUENCE BY seq COLUMNS * EXCEPT (op, seq);

CREATE OR REFRESH MATERIALIZED VIEW sale_details AS
SELECT s.sale_id, s.sold_at, s.status, s.customer_id, c.segment, c.country, t.region, p.category,
  s.quantity * p.price AS amount
FROM sales s
JOIN stores t ON s.store_id = t.store_id
JOIN products p ON s.product_id = p.product_id
  AND s.sold_at >= p.__START_AT AND (p.__END_AT IS NULL OR s.sold_at < p.__END_AT)
LEFT JOIN customers c ON s.customer_id = c.customer_id;

CREATE OR REFRESH MATERIALIZED VIEW daily_categories AS
SELECT to_date(sold_at) AS day, category, count(*) AS sales, sum(amount) AS revenue
FROM sale_details WHERE status <> 'returned' GROUP BY to_date(sold_at), category;

CREATE OR REFRESH MATERIALIZED VIEW customer_values AS
SELECT customer_id, count(*) AS sales, sum(amount) AS revenue, max(sold_at) AS last_sale
FROM sale_details GROUP BY customer_id;

CREATE OR REFRESH MATERIALIZED VIEW segment_regions AS
SELECT c.segment, t.region, count(*) AS sales, sum(s.quantity) AS units, avg(s.quantity) AS mean_units
FROM sales s JOIN customers c ON s.customer_id = c.customer_id JOIN stores t ON s.store_id = t.store_id
GROUP BY c.segment, t.region;

CREATE OR REFRESH MATERIALIZED VIEW stock_values AS
SELECT p.category, count(*) AS sales, sum(s.quantity * p.price) AS value_today
FROM sales s JOIN products p ON s.product_id = p.product_id WHERE p.__END_AT IS NULL GROUP BY p.category;
