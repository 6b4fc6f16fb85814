cli_helpers = ['program.c', 'arrays.c', 'folders.c', 'running.c', 'operations.c', 'opens.c']
cli_tests = ['branches', 'commit', 'folder', 'formats', 'manual', 'npy', 'operations', 'options']
cli_tests += ['scratch', 'usage']
if gdal.found()
  cli_helpers += ['mosaics.c', 'pictures.c', 'rasters.c']
  cli_tests += ['ascii_grid', 'context', 'data', 'folder_rasters', 'holes', 'limits', 'nodata']
  cli_tests += ['protection', 'quantities', 'rasters', 'record_v1', 'survey', 'terrain']
  cli_tests += ['text_grids', 'voids']
  cli_tests += ['colours', 'folder_inputs', 'folder_pictures', 'output_formats', 'pictures']
  cli_tests += ['output_checks', 'output_likeness']
  cli_tests += ['several_bands', 'unfilled']
  cli_tests += ['stacks']
  if gdal.version().version_compare('>=3.5')
    cli_helpers += ['cubes.c']
    cli_tests += ['netcdf', 'vrt_tiles']
  endif
endif
cli_tests += ['typed_values'] + (gdal.found() ? ['scaling'] : [])

cli_test_dep = declare_dependency(
  link_with: static_library('cli_helpers', cli_helpers, dependencies: [support_dep, cli_dep]),
  dependencies: [support_dep, cli_dep],
)
cli_env = test_env + {
  'CLPLACE_TEST_PROGRAM': clplace_program.full_path(),
  'CLPLACE_TEST_BUILD': meson.project_build_root(),
}

foreach name : cli_tests
  test(
    name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: cli_test_dep),
    suite: ['cli'] + (name in ['data', 'operations'] ? ['values'] : []) + (name in ['data', 'survey'] ? ['slow'] : []),
    env: cli_env,
    depends: [programs, sample_terrain],
    kwargs: test_options,
  )
endforeach

# These run the program on simulated devices.
foreach name : ['endings', 'hangs', 'progress', 'workers']
  program = executable('test_' + name, 'test_' + name + '.c', dependencies: [cli_test_dep, rig_dep])
  suites = ['cli'] + (name == 'hangs' ? ['deadlines', 'slow'] : [])
  test(name, program, suite: suites, env: rig_env, kwargs: rig_options)
endforeach

# fuzz.sh builds these with clang. Here they get the project's warnings and linters.
foreach name : ['expression', 'npy_header', 'safetensors']
  static_library('fuzz_' + name, 'fuzz_' + name + '.c', dependencies: cli_dep)
  test(name, find_program('fuzz.sh'), args: name, suite: ['fuzz', 'slow'], timeout: 300)
endforeach
