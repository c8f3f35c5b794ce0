subdir('dashboard')

sources += files(
  'arguments.c',
  'dashboard.c',
  'events.c',
  'filter.c',
  'ingest.c',
  'lanes.c',
  'listener.c',
  'paging.c',
  'pipeline_spec.c',
  'pipelines.c',
  'routes.c',
  'server.c',
  'statements.c',
  'tables.c',
  'tls.c',
  'tokens.c',
  'updates.c',
)
