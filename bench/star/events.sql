-- Batch ${batch} of change events. Batch 0 makes a row for each key, and ${facts} sales, 30 s apart. A later one has
-- 2,000 events of sales (70% new, 25% changes of recent ones, 5% deletes of any), 100 of customers, 10 of products
-- and one of a store.
CREATE OR REPLACE TEMP MACRO events(initial, later) AS TABLE
  SELECT range AS i FROM range(if(${batch} = 0, 0, initial + (${batch} - 1) * later), initial + ${batch} * later);
CREATE OR REPLACE TEMP MACRO pick(i, salt, choices) AS (hash(hash(i) + salt::UHUGEINT) % choices::UBIGINT)::BIGINT;
CREATE OR REPLACE TEMP MACRO moment(sale) AS TIMESTAMP '2025-01-01' + to_seconds(30 * sale);

COPY (SELECT i AS seq, if(${batch} > 0 AND pick(i, 1, 20) = 0, 'D', 'U') AS op,
    if(${batch} = 0, i, pick(i, 2, ${facts} // 10)) AS customer_id, 'customer ' || pick(i, 3, 1000000) AS customer,
    'segment ' || pick(i, 4, 5) AS segment, 'country ' || pick(i, 5, 40) AS country
  FROM events(${facts} // 10, 100)) TO '${landing}/customers/${batch}.json';

COPY (SELECT i AS seq, i % 500 AS store_id, 'region ' || i % 500 % 12 AS region, 'manager ' || i AS manager
  FROM events(500, 1)) TO '${landing}/stores/${batch}.json';

-- A product starts with four versions.
COPY (SELECT if(${batch} = 0, moment(i % 4 * ${facts} // 4), moment(${facts} + ${batch} * 2000 - 1000 + i % 10)) AS changed_at,
    if(${batch} = 0, i // 4, pick(i, 1, ${facts} // 100)) AS product_id, 'category ' || product_id % 30 AS category,
    (pick(i, 2, 100000) / 100)::DECIMAL(9,2) AS price
  FROM events(${facts} // 100 * 4, 10)) TO '${landing}/products/${batch}.json';

COPY (SELECT i AS seq, if(kind = 19, 'D', 'U') AS op,
    CASE WHEN kind < 14 THEN i WHEN kind < 19 THEN i - pick(i, 2, least(i, 20000)) ELSE pick(i, 2, i) END AS sale_id,
    moment(sale_id) AS sold_at, pick(sale_id, 3, ${facts} // 10) AS customer_id,
    pick(sale_id, 4, ${facts} // 100) AS product_id, pick(sale_id, 5, 500) AS store_id, 1 + pick(i, 6, 9) AS quantity,
    ['placed', 'paid', 'shipped', 'returned'][1 + pick(i, 7, 4)] AS status
  FROM (SELECT i, if(${batch} = 0, 0, pick(i, 1, 20)) AS kind FROM events(${facts}, 2000))
) TO '${landing}/sales/${batch}.json';
