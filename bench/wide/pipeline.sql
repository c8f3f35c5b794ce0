-- The tables that views.sql reads. Their schemas are inferred.
CREATE OR REFRESH STREAMING TABLE readings AS
SELECT * EXCEPT (_rescued_data), to_timestamp(sent) AS sent_at
FROM STREAM read_files('${landing}/readings', format => 'json');

CREATE OR REFRESH MATERIALIZED VIEW sites AS
SELECT site, zone FROM read_files('${landing}/sites.csv');
