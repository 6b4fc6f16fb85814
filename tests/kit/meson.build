# The programs of `./dev gpu-kit`, linked again from this build's objects.

# Compiled without GDAL, these take the place of their namesakes in the program's static library.
users_of_gdal = run_command('grep', '-l', 'CLI_HAS_GDAL', cli_sources, check: true)

kit_program = executable(
  'clplace',
  'old_glibc.c',
  users_of_gdal.stdout().strip().split('\n'),
  objects: clplace_program.extract_all_objects(recursive: false),
  dependencies: [archives, cli_dep.partial_dependency(includes: true, links: true), trials_dep],
  build_by_default: false,
)
kit_helper = executable(
  'clplace-helper',
  objects: helper_program.extract_all_objects(recursive: false),
  dependencies: [archives, clplace_internal_dep],
  build_by_default: false,
)
alias_target('kit-programs', kit_program, kit_helper, libclplace.get_shared_lib())

# It stands for a vendor's driver in the kit's tests.
mock_driver = shared_module(
  'mock-driver',
  'mock_driver.c',
  dependencies: cc.find_library('dl', required: false),
  build_by_default: false,
)
alias_target('kit-mocks', mock_driver, fault_layer)
