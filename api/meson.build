sources += files(
  'arguments.c',
  'events.c',
  'filter.c',
  'listener.c',
  'paging.c',
  'pipeline_spec.c',
  'pipelines.c',
  'routes.c',
  'server.c',
  'statements.c',
  'updates.c',
)
