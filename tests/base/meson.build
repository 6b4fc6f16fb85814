foreach name : ['device_names', 'error', 'region', 'settings', 'sized', 'text', 'type']
  program = executable('test_' + name, 'test_' + name + '.c', dependencies: support_dep)
  test(name, program, suite: 'base', env: test_env, kwargs: test_options)
endforeach
