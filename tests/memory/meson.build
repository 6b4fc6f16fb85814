arrays_dep = declare_dependency(
  link_with: static_library('arrays', 'arrays.c', dependencies: support_dep),
  dependencies: rig_dep,
)

foreach name : ['array_threads', 'arrays', 'elementwise', 'fills', 'halves', 'pool', 'reduce']
  program = executable('test_' + name, 'test_' + name + '.c', dependencies: arrays_dep)
  test(name, program, suite: 'memory', env: test_env, kwargs: test_options)
endforeach

program = executable('test_array_faults', 'test_array_faults.c', dependencies: arrays_dep)
test('array_faults', program, suite: 'memory', env: rig_env, kwargs: rig_options)
