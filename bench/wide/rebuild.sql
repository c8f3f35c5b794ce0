-- pipeline.sql as a plain DuckDB script that rebuilds its tables into ${out}.
SET preserve_insertion_order = false;
COPY (SELECT *, sent::TIMESTAMP AS sent_at FROM read_json('${landing}/readings/*/*.json', timestampformat = 'none'))
TO '${out}/readings.parquet';
COPY (FROM read_csv('${landing}/sites.csv')) TO '${out}/sites.parquet';
CREATE VIEW readings AS FROM '${out}/readings.parquet';
