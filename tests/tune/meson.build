sabotage_layer = shared_module(
  'sabotage_layer',
  'sabotage.c',
  dependencies: [opencl.partial_dependency(compile_args: true), cc.find_library('dl')],
)
tune_env = rig_env + {
  'CLPLACE_TEST_SABOTAGE_LAYER': sabotage_layer.full_path(),
  'CLPLACE_TEST_FIXTURES': meson.current_source_dir(),
}
tune_options = test_options + {'depends': [fault_layer, sabotage_layer, programs]}
tune_dep = declare_dependency(
  link_with: static_library('stored', 'stored.c', dependencies: support_dep),
  dependencies: [product_dep, rig_dep, cli_dep],
)

foreach name : ['search', 'stored', 'shapes', 'tune']
  test(
    name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: tune_dep),
    suite: ['tune'] + (name == 'shapes' ? ['values'] : []),
    env: tune_env,
    kwargs: tune_options,
  )
endforeach
