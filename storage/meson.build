sources += files(
  'db.c',
  'schema_of_pipelines.c',
  'schema_of_tables.c',
)
