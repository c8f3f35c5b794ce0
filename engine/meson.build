sources += files(
  'duck.c',
)
