models_dep = declare_dependency(
  link_with: static_library('models', 'machine.c', 'models.c', dependencies: rig_dep),
  dependencies: rig_dep,
)

foreach name : ['adapters', 'bundles', 'headers', 'patterns', 'renamed']
  program = executable('test_' + name, 'test_' + name + '.c', dependencies: [models_dep, arrays_dep])
  test(name, program, suite: 'bundle', env: rig_env, kwargs: rig_options)
endforeach

program = executable('test_command', 'test_command.c', dependencies: [models_dep, cli_test_dep])
test('bundle_command', program, suite: 'bundle', env: rig_env, kwargs: rig_options)

program = executable('test_model_folder', 'test_model_folder.c', dependencies: [models_dep, cli_test_dep])
test('model_folder', program, suite: 'bundle', env: rig_env, kwargs: rig_options)

test(
  'bundle_oclgrind',
  executable('test_oclgrind', 'test_oclgrind.c', dependencies: models_dep),
  suite: ['oclgrind', 'slow'],
  env: rig_env + (oclgrind.found() ? {'CLPLACE_TEST_OCLGRIND': oclgrind.full_path()} : {}),
  kwargs: rig_options,
)
