public_includes = include_directories('.')
public_headers = files(
  'clplace/array.h',
  'clplace/bundle.h',
  'clplace/cache.h',
  'clplace/calibrate.h',
  'clplace/clplace.h',
  'clplace/device.h',
  'clplace/elementwise.h',
  'clplace/export.h',
  'clplace/filter.h',
  'clplace/graph.h',
  'clplace/matmul.h',
  'clplace/memory.h',
  'clplace/opencl.h',
  'clplace/plan.h',
  'clplace/reduce.h',
  'clplace/registry.h',
  'clplace/report.h',
  'clplace/runtime.h',
  'clplace/status.h',
  'clplace/stream.h',
)
install_headers(public_headers, subdir: 'clplace')
