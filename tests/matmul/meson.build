product_dep = declare_dependency(
  link_with: static_library('product', 'product.c', dependencies: support_dep),
  dependencies: support_dep,
)

foreach name : ['clblast', 'command', 'faults', 'native', 'rules']
  program = executable(
    'test_' + name,
    'test_' + name + '.c',
    dependencies: [product_dep, rig_dep, cli_test_dep],
  )
  test(
    name,
    program,
    suite: name == 'command' ? ['matmul', 'cli'] : 'matmul',
    priority: name == 'clblast' ? 10 : 0,
    env: rig_env,
    kwargs: rig_options,
  )
endforeach

if clblast.found()
  program = executable(
    'test_clblast_guards',
    'test_clblast_guards.c',
    dependencies: [product_dep, rig_dep, clblast],
  )
  suites = ['matmul', 'slow']
  test('clblast_guards', program, suite: suites, priority: 10, env: rig_env, kwargs: rig_options)
endif

clang = find_program('clang', required: false)
test(
  'avx512',
  executable('test_avx512', 'test_avx512.c', dependencies: support_dep),
  suite: 'matmul',
  env: test_env + (clang.found() ? {'CLPLACE_TEST_CLANG': clang.full_path()} : {}),
  kwargs: test_options,
)

simulated = executable('simulated', 'simulated.c', dependencies: product_dep)
simulated_env = test_env + {'CLPLACE_TEST_SIMULATED': simulated.full_path()}
test(
  'matmul',
  executable('test_oclgrind', 'test_oclgrind.c', dependencies: support_dep),
  suite: ['oclgrind', 'slow'],
  depends: simulated,
  env: simulated_env + (oclgrind.found() ? {'CLPLACE_TEST_OCLGRIND': oclgrind.full_path()} : {}),
  kwargs: test_options,
)
