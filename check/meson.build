# The plain reference and the trials, which `clplace check` ships and the tests use.
check_sources = files(
  'reference/arithmetic.c',
  'reference/compare.c',
  'reference/element.c',
  'reference/filter.c',
  'reference/product.c',
  'reference/sequence.c',
  'reference/statistics.c',
  'reference/window.c',
  'trials/describe.c',
  'trials/draw.c',
  'trials/draw_data.c',
  'trials/draw_step.c',
  'trials/families.c',
  'trials/layout.c',
  'trials/random.c',
  'trials/run.c',
  'trials/workload.c',
  'trials/workload_elements.c',
  'trials/workload_filters.c',
  'trials/workload_matmul.c',
)

trials_dep = declare_dependency(
  link_with: static_library('trials', check_sources, dependencies: clplace_internal_dep),
  dependencies: clplace_internal_dep,
)
