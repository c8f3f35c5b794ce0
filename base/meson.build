sources += files(
  'arena.c',
  'byte_size.c',
  'clock.c',
  'crew.c',
  'error.c',
  'fs.c',
  'json.c',
  'machine.c',
  'name_part.c',
  'spelling.c',
  'tally.c',
)
