# Oclgrind's plugins are C++. Without its headers the tests here are skipped.
warps_env = cli_env
warps_depends = programs
if oclgrind.found() and add_languages('cpp', native: false, required: false)
  liboclgrind = meson.get_compiler('cpp').find_library('oclgrind', required: false)
  if liboclgrind.found()
    warps = shared_module(
      'warps',
      'warps.cpp',
      cpp_args: '-DCL_TARGET_OPENCL_VERSION=120',
      dependencies: [liboclgrind, opencl.partial_dependency(compile_args: true)],
      override_options: ['cpp_std=c++17', 'cpp_rtti=false', 'b_sanitize=none'],
    )
    warps_env += {'CLPLACE_TEST_WARPS': warps.full_path()}
    warps_depends += warps
  endif
endif

test(
  'traffic',
  executable('test_traffic', 'test_traffic.c', dependencies: [cli_test_dep, jansson]),
  suite: ['oclgrind', 'slow'],
  depends: warps_depends,
  env: warps_env,
  kwargs: test_options,
)

test(
  'layout',
  executable('test_layout', 'test_layout.c', dependencies: support_dep),
  suite: 'ops',
  env: test_env,
  kwargs: test_options,
)

test(
  'quotient',
  executable('test_quotient', 'test_quotient.c', dependencies: support_dep),
  suite: 'ops',
  env: test_env,
  kwargs: test_options,
)
