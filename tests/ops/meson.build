run_trials = executable('run_trials', 'run_trials.c', dependencies: trials_dep)
ops_env = test_env + {'CLPLACE_TEST_RUN_TRIALS': run_trials.full_path()}

# These two start first and side by side: each compiles its own schedule's programs for all tests.
test_trials = executable('test_trials', 'test_trials.c', dependencies: support_dep)
foreach schedule : ['cpu', 'gpu']
  test(
    'trials-' + schedule,
    test_trials,
    suite: ['ops'] + (schedule == 'gpu' ? ['values'] : []),
    priority: 10,
    env: ops_env + {'CLPLACE_TEST_SCHEDULE': schedule},
    kwargs: test_options,
  )
  test(
    'later-trials-' + schedule,
    test_trials,
    suite: ['ops', 'values', 'slow'],
    env: ops_env + {'CLPLACE_TEST_SCHEDULE': schedule, 'CLPLACE_TEST_LATER_SEEDS': '1'},
    kwargs: test_options,
  )
endforeach

long_gaussians = executable('test_long_gaussians', 'test_long_gaussians.c', dependencies: support_dep)
test('long_gaussians', long_gaussians, suite: ['ops', 'values'], env: test_env, kwargs: test_options)
variants = executable('test_variants', 'test_variants.c', dependencies: support_dep)
test('variants', variants, suite: ['ops', 'values'], env: test_env, kwargs: test_options)
sorted_ranks = executable('test_sorted_ranks', 'test_sorted_ranks.c', dependencies: support_dep)
test('sorted_ranks', sorted_ranks, suite: ['ops', 'values'], env: test_env, kwargs: test_options)
footprints = executable('test_footprints', 'test_footprints.c', dependencies: support_dep)
test('footprints', footprints, suite: ['ops', 'values'], env: test_env, kwargs: test_options)
ops_env += {
  'CLPLACE_TEST_FOOTPRINTS': footprints.full_path(),
  'CLPLACE_TEST_VARIANTS': variants.full_path(),
  'CLPLACE_TEST_LONG_GAUSSIANS': long_gaussians.full_path(),
  'CLPLACE_TEST_SORTED_RANKS': sorted_ranks.full_path(),
  'CLPLACE_TEST_PROGRAM': clplace_program.full_path(),
}

oclgrind = find_program('oclgrind', required: false)
test(
  'oclgrind',
  executable('test_oclgrind', 'test_oclgrind.c', dependencies: support_dep),
  suite: ['oclgrind', 'slow'],
  priority: 5,
  depends: [run_trials, long_gaussians, variants, sorted_ranks, footprints, clplace_program],
  env: ops_env + (oclgrind.found() ? {'CLPLACE_TEST_OCLGRIND': oclgrind.full_path()} : {}),
  kwargs: test_options,
)

foreach name : ['cases', 'clipping', 'derivatives', 'large_conversions', 'reference', 'rules', 'signed_weights', 'statistics', 'weights']
  program = executable('test_' + name, 'test_' + name + '.c', dependencies: support_dep)
  suites = ['ops'] + (name in ['large_conversions', 'signed_weights', 'statistics'] ? ['values'] : [])
  suites += name == 'statistics' ? ['slow'] : []
  test(name, program, suite: suites, env: test_env, kwargs: test_options)
endforeach

test(
  'commands',
  executable('test_commands', 'test_commands.c', dependencies: support_dep),
  suite: ['ops', 'values'],
  env: rig_env,
  kwargs: rig_options,
)
