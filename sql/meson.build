sources += files(
  'quote_duckdb.c',
)
