foreach name : ['adopt', 'tasks']
  program = executable('test_' + name, 'test_' + name + '.c', dependencies: arrays_dep)
  test(name, program, suite: 'embed', env: rig_env, kwargs: rig_options)
endforeach

# It builds a library of its own, which a sanitizer would not reach.
subproject_test = executable('test_subproject', 'test_subproject.c', dependencies: support_dep)
if get_option('b_sanitize') == 'none'
  test(
    'subproject',
    subproject_test,
    suite: ['embed', 'slow'],
    env: test_env + {
      'CLPLACE_TEST_MESON': find_program('meson').full_path(),
      'CLPLACE_TEST_SOURCE': meson.project_source_root(),
    },
    kwargs: test_options,
  )
endif
