# Every key of the format. ../../sql/all.sql says the same.
version: 1
catalog: shop
schema: sales
datasets:
  - name: events
    type: streaming_table
    private: true
    comment: It's raw
    source:
      files: ${input}
      options: {format: json, schema: "id INT, seq INT, op STRING, plan STRING, at TIMESTAMP"}
  - name: kept
    type: streaming_table
    columns:
      - {name: number, type: BIGINT, identity: {generated: by_default, start: 10, step: -2}}
      - {name: id, type: INT, not_null: true, comment: The key}
      - {name: twice, type: INT, generated: id * 2}
      - {name: note, type: STRING, default: "'none'"}
    primary_key: [id]
    foreign_keys: [{name: known, columns: [id], references: latest, referenced_columns: [id]}]
    expectations:
      - {name: small, condition: id < 3, on_violation: drop_row}
      - {name: positive, condition: id > 0, on_violation: fail_update}
      - {name: odd, condition: id % 2 = 1, on_violation: count}
    partitioned_by: [id]
    properties: {quality: silver, delta.checkpointInterval: 10}
  - {name: latest, type: streaming_table, cluster_by: auto}
  - {name: history, type: streaming_table, cluster_by: [id]}
  - name: hourly
    type: streaming_table
    source:
      table: events
      watermark: {column: at, name: seen, delay: 10 minutes}
      alias: e
    select: [window.start AS hour, count(e.id) AS n]
    group_by: ["window(seen, '1 hour')"]
  - {name: plans, type: temporary_view, source: {table: latest}, select: ["* EXCEPT (at)"]}
  - {name: by_plan, type: materialized_view, refresh_policy: full, query: "SELECT plan, count(*) AS n FROM plans GROUP BY plan"}
  - {name: paid, type: view, source: {table: by_plan}, where: plan <> 'free'}
flows:
  - name: from_events
    target: kept
    comment: New ones
    source: {table: events, stream: true, options: {skipChangeCommits: true}}
    select: [id]
    where: op = 'I'
  - {name: backfill, target: kept, once: true, query: SELECT 1 AS id}
  - name: apply_latest
    target: latest
    source: {table: events}
    changes:
      keys: [id]
      sequence_by: [seq, at]
      ignore_null_updates: true
      delete_when: op = 'D'
      truncate_when: op = 'T'
      columns: {except: [op, seq]}
  - name: apply_history
    target: history
    source: {table: events}
    changes:
      keys: [id]
      sequence_by: seq
      ignore_null_updates_on: {only: [plan]}
      scd_type: 2
      track_history: {only: [plan]}
