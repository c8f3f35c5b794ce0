# yaml-language-server: $schema=../../../schemas/dataflow.schema.json
version: 1
anchors:
  over_transactions: &over_transactions
    type: materialized_view
    source: {table: transactions}
datasets:
  - <<: *over_transactions
    name: vendor_stats
    select:
      - vendor_id
      - region
      - count(*) AS volume
      - count_if(succeeded) / count(*) AS success_rate
      - sum(amount_cents) AS revenue_cents
      - avg(latency_ms) AS mean_latency_ms
      - stddev(latency_ms) AS stddev_latency_ms
      - count(DISTINCT user_id) AS users
    group_by: [vendor_id, region]

  - <<: *over_transactions
    name: vendor_hourly
    select:
      - vendor_id
      - date_trunc('hour', event_time) AS hour
      - count(*) AS volume
      - count_if(NOT succeeded) / count(*) AS failure_rate
      - percentile(latency_ms, 0.95) AS p95_latency_ms
    group_by:
      - vendor_id
      - date_trunc('hour', event_time)

  - name: vendor_outages
    type: materialized_view
    query: |
      SELECT vendor_id, hour, volume, failure_rate, usual_failure_rate
      FROM (
        SELECT *, avg(failure_rate) OVER (PARTITION BY vendor_id ORDER BY hour
                                          ROWS BETWEEN 24 PRECEDING AND 1 PRECEDING) AS usual_failure_rate
        FROM vendor_hourly
      )
      WHERE volume >= 10 AND failure_rate > usual_failure_rate + 0.5001
