sources += files(
  'changes.c',
  'cost.c',
  'expectations.c',
  'merge.c',
  'narrow.c',
  'normalise.c',
  'plan.c',
  'refresh.c',
  'rejected.c',
  'shape.c',
  'slice.c',
  'window_tail.c',
)
