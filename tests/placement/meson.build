foreach name : ['callbacks', 'fit', 'huge', 'progress', 'streaming', 'sweeps', 'tiling']
  program = executable('test_' + name, 'test_' + name + '.c', dependencies: support_dep)
  test(name, program, suite: 'placement', env: test_env, kwargs: test_options)
endforeach

# These run on simulated devices.
simulation_dep = declare_dependency(
  link_with: static_library('simulation', 'simulation.c', dependencies: rig_dep),
  dependencies: [rig_dep, product_dep, cli_test_dep],
)
more_suites = {'calibration': ['values', 'timed', 'slow'], 'launches': ['slow']}
foreach name : ['calibration', 'commands', 'launches', 'overlap', 'pinned', 'planner', 'splits']
  test(
    name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: simulation_dep),
    suite: ['placement'] + more_suites.get(name, []),
    is_parallel: name != 'calibration',
    env: rig_env + {'CLPLACE_TEST_COSTS_1': meson.current_source_dir() / 'costs-format-1.json'},
    kwargs: rig_options,
  )
endforeach
