# The test stands between the library and write(), to fill the disk or die in mid-write.
program = executable(
  'test_cache',
  'test_cache.c',
  dependencies: rig_dep,
  link_args: '-Wl,--wrap=write',
)
test('cache', program, suite: 'program', env: rig_env, kwargs: rig_options)

test('kernel_sources', find_program('test_kernel_sources.py'), suite: 'program', timeout: 120)
