sources += files(
  'build.c',
  'quote_duckdb.c',
  'source.c',
  'type.c',
)
