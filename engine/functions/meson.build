sources += files(
  'casts.c',
  'decimals.c',
  'numbers.c',
  'regexes.c',
  'scalar.c',
  'strings.c',
  'times.c',
  'zones.c',
)
