sources += files(
  'arena.c',
  'crew.c',
  'error.c',
  'fs.c',
  'json.c',
  'machine.c',
  'name_part.c',
  'spelling.c',
)
