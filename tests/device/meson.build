foreach name : ['discovery', 'guest', 'hip', 'listing', 'missing', 'old_drivers', 'pocl_cache', 'selectors', 'workers']
  program = executable('test_' + name, 'test_' + name + '.c', dependencies: rig_dep)
  suites = ['device'] + (name == 'listing' ? ['deadlines', 'slow'] : []) + (name == 'pocl_cache' ? ['slow'] : [])
  test(name, program, suite: suites, env: rig_env, kwargs: rig_options)
endforeach
