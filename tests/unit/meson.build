# Each NAME_test.c defines test_suite(), and becomes a program of its own.
check = dependency('check', include_type: 'system')
runner = static_library('runner', 'runner.c', 'sql_fixture.c', dependencies: [core, check])

foreach name : [
  'base',
  'sql_docs',
  'sql_parse',
  'sql_spark',
  'sql_tree',
  'budget',
  'scheduler',
  'update',
  'builder',
  'bundle',
  'file_habits',
  'file_rejects',
  'file_scan',
  'listing',
]
  program = executable(name + '_test', name + '_test.c', link_with: runner, dependencies: [core, check])
  test(name, program, timeout: 600, workdir: meson.project_source_root())
endforeach

# tests/spark/reprint.py runs this one.
executable('print_for_spark', 'print_for_spark.c', link_with: runner, dependencies: [core, check])
