subdir('dashboard')

sources += embed.process('../openapi.yaml')

sources += files(
  'arguments.c',
  'connections.c',
  'dashboard.c',
  'event_stream.c',
  'events.c',
  'filter.c',
  'ingest.c',
  'jobs.c',
  'lanes.c',
  'listener.c',
  'monitoring.c',
  'paging.c',
  'pipeline_spec.c',
  'pipelines.c',
  'routes.c',
  'run_request.c',
  'server.c',
  'statements.c',
  'table_restore.c',
  'tables.c',
  'tls.c',
  'tokens.c',
  'updates.c',
)
