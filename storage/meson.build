sources += files(
  'catalog.c',
  'checkpoint.c',
  'commit.c',
  'db.c',
  'deletion_vector.c',
  'delta_log.c',
  'metadata.c',
  'table.c',
  'trash.c',
  'upkeep.c',
  'schema_of_pipelines.c',
  'schema_of_tables.c',
)
