sources += files(
  'arena.c',
  'error.c',
  'fs.c',
  'json.c',
  'name_part.c',
  'spelling.c',
)
