sources += files(
  'options.c',
  'terminal.c',
  'worker.c',
)
