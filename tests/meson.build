if get_option('tests').disabled()
  subdir_done()
endif

check = dependency('check', required: false, include_type: 'system')
if not check.found() and get_option('tests').enabled()
  cmake = import('cmake')
  check_options = cmake.subproject_options()
  check_options.add_cmake_defines({'BUILD_TESTING': false, 'HAVE_SUBUNIT': 0})
  check_options.set_override_option('werror', 'false')
  check_options.set_install(false)
  built_check = cmake.subproject('check', options: check_options)
  check = declare_dependency(
    dependencies: [built_check.dependency('check', include_type: 'system'), libm, threads],
  )
endif
if not check.found()
  subdir_done()
endif

test_includes = include_directories('.')
support_dep = declare_dependency(
  link_with: static_library(
    'support',
    'support/files.c',
    'support/filtering.c',
    'support/main.c',
    'support/memory.c',
    'support/preload_driver.c',
    'support/preloaded.c',
    'support/process.c',
    'support/streams.c',
    include_directories: test_includes,
    dependencies: [check, trials_dep],
  ),
  include_directories: test_includes,
  dependencies: [check, trials_dep],
)

# All tests share compiled kernels. `./dev` makes this a link to a folder outside the checkout.
test_cache = meson.project_build_root() / 'test-cache'
test_env = {
  'POCL_CACHE_DIR': test_cache / 'pocl',
  # Otherwise PoCL compiles each kernel twice: for the launch's shape, and for the saved binary.
  'POCL_WORK_GROUP_SPECIALIZATION': '0',
  # Meson has malloc() scribble over new memory, and PoCL takes 256 MiB to hand out a binary.
  'GLIBC_TUNABLES': 'glibc.malloc.hugetlb=1',
  'CLPLACE_TEST_CACHE_DIR': test_cache / 'clplace',
  # LLVM replaces a thread's signal stack, and ASan would then fail to free it.
  'ASAN_OPTIONS': 'use_sigaltstack=0',
  'LSAN_OPTIONS': 'print_suppressions=0:suppressions="@0@"'.format(
    meson.current_source_dir() / 'support/leaks.supp',
  ),
  'TSAN_OPTIONS': 'halt_on_error=1',
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}

# Tests see PoCL alone, where it is installed in the usual place: they must not depend on the
# machine's GPUs, and other drivers leak at start.
pocl_icd = '/etc/OpenCL/vendors/pocl.icd'
if import('fs').is_file(pocl_icd)
  configure_file(input: pocl_icd, output: 'pocl.icd', copy: true)
  test_env += {'OCL_ICD_VENDORS': meson.current_build_dir()}
  # PoCL 6.0's usual way with barriers makes LLVM 18 abort on some programs of the GPU schedule.
  if import('fs').read(pocl_icd).contains('libpocl.so.2.13.')
    test_env += {'CLPLACE_TEST_GPU_METHOD': 'cbs'}
  endif
endif

# support/preloaded.h says why. Under a sanitizer every run starts afresh, as a user's does.
preloaded_program = executable(
  'clplace-preloaded',
  'support/preload_driver.c',
  'support/preloaded_main.c',
  objects: clplace_program.extract_all_objects(recursive: false),
  include_directories: test_includes,
  dependencies: [cli_dep, trials_dep],
  link_args: '-Wl,--wrap=main',
)
if get_option('b_sanitize') == 'none' and import('fs').is_file(pocl_icd)
  test_env += {
    'CLPLACE_TEST_PRELOADED_PROGRAM': preloaded_program.full_path(),
    'CLPLACE_TEST_PRELOADED_DRIVER': import('fs').read(pocl_icd).strip(),
  }
endif
programs = [clplace_program, preloaded_program]

test_options = {'protocol': 'tap', 'timeout': 900}

subdir('base')
subdir('faults')
subdir('device')
subdir('program')
subdir('ops')
subdir('graph')
subdir('api')
subdir('cli')
subdir('memory')
subdir('bundle')
subdir('embed')
subdir('matmul')
subdir('gpu')
subdir('compilers')
subdir('kit')
subdir('placement')
subdir('tune')
