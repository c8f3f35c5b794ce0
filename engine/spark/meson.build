# The daemon carries the driver program, so that the two always match.
sources += embed.process('driver.py')

sources += files(
  'adopt.c',
  'checks.c',
  'leaves.c',
  'link.c',
  'routing.c',
  'write.c',
)
