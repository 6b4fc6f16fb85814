graphs_dep = declare_dependency(
  link_with: static_library('graphs', 'graphs.c', dependencies: rig_dep),
  dependencies: rig_dep,
)
slopes_example = executable('slopes', '../../docs/examples/slopes.c', dependencies: clplace_dep)

foreach name : ['annulus', 'building', 'extremes', 'fill_holes', 'jobs', 'lengths', 'morphology', 'products', 'random_graphs', 'reductions', 'roughness']
  test(
    name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: graphs_dep),
    suite: 'graph',
    depends: [fault_layer, slopes_example],
    env: rig_env + {'CLPLACE_TEST_EXAMPLE': slopes_example.full_path()},
    kwargs: test_options,
  )
endforeach
