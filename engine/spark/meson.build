# The daemon carries the driver program, so that the two always match.
driver = configuration_data()
driver.set_quoted('SPARK_DRIVER_TEXT', import('fs').read('driver.py').replace('\\', '\\\\').replace('\n', '\\n'))
configure_file(output: 'driver_text.h', configuration: driver)

sources += files(
  'adopt.c',
  'checks.c',
  'leaves.c',
  'link.c',
  'routing.c',
  'write.c',
)
