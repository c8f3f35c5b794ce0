# yaml-language-server: $schema=../../../schemas/dataflow.schema.json
version: 1
datasets:
  - name: raw_events
    type: streaming_table
    source:
      files: ${landing}/events
      options:
        format: json
        schema: >-
          event_id BIGINT, event_time TIMESTAMP, user_id BIGINT, vendor_id INT, action STRING,
          status STRING, amount_cents BIGINT, latency_ms INT

  - name: vendors
    type: materialized_view
    source:
      files: ${landing}/vendors
      options:
        format: csv
        header: true
        schema: vendor_id INT, vendor_name STRING, region STRING
    select: [vendor_id, vendor_name, region]

  - name: transactions
    type: streaming_table
    expectations:
      - {name: has_user, condition: user_id IS NOT NULL, on_violation: drop_row}
      - {name: sane_amount, condition: amount_cents >= 0, on_violation: drop_row}
      - {name: quick, condition: latency_ms < 2000}
    query: |
      SELECT e.event_id, e.event_time, to_date(e.event_time) AS event_date, e.user_id, e.vendor_id, v.region,
        e.action, lower(trim(e.status)) = 'success' AS succeeded, e.amount_cents, e.latency_ms
      FROM STREAM(raw_events) e LEFT JOIN vendors v ON e.vendor_id = v.vendor_id
