sources += files(
  'arena.c',
  'error.c',
  'fs.c',
  'json.c',
)
