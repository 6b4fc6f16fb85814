foreach name : ['abi', 'refusals', 'struct_sizes', 'threads']
  program = executable('test_' + name, 'test_' + name + '.c', dependencies: support_dep)
  test(name, program, suite: 'api', env: test_env, kwargs: test_options)
endforeach

# Also built here, to meet the project's warnings and linters.
example = '../../docs/examples/smooth.c'
executable('smooth', example, dependencies: clplace_dep)

example_compiler = cc.cmd_array()
if get_option('b_sanitize') != 'none'
  example_compiler += '-fsanitize=' + get_option('b_sanitize')
endif
test(
  'install',
  executable('test_install', 'test_install.c', dependencies: support_dep),
  suite: ['api', 'slow'],
  depends: [libclplace.get_shared_lib(), libclplace.get_static_lib(), clplace_program],
  env: test_env + {
    'CLPLACE_TEST_BUILD': meson.project_build_root(),
    'CLPLACE_TEST_CC': ' '.join(example_compiler),
    'CLPLACE_TEST_EXAMPLE': meson.current_source_dir() / example,
    'CLPLACE_TEST_INCLUDEDIR': get_option('prefix') / get_option('includedir'),
    'CLPLACE_TEST_LIBDIR': get_option('prefix') / get_option('libdir'),
    'CLPLACE_TEST_MESON': find_program('meson').full_path(),
  },
  kwargs: test_options,
)
