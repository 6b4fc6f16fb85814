project(
  'clplace', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DCL_TARGET_OPENCL_VERSION=120',
  cc.get_supported_arguments(
    '-Wconversion',
    '-Wno-sign-conversion',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wvla',
  ),
  language: 'c',
)

opencl = dependency('OpenCL', required: false, include_type: 'system')
if not opencl.found()
  message('No OpenCL development package: building Khronos\'s loader, which needs CMake')
  cmake = import('cmake')
  headers = subproject('opencl-headers')
  loader_options = cmake.subproject_options()
  loader_options.add_cmake_defines({
    'BUILD_TESTING': false,
    'OPENCL_ICD_LOADER_HEADERS_DIR': headers.get_variable('folder'),
  })
  loader_options.set_override_option('werror', 'false')
  loader = cmake.subproject('opencl-icd-loader', options: loader_options)
  opencl = declare_dependency(
    dependencies: [headers.get_variable('headers_dep'), loader.dependency('OpenCL')],
  )
endif
hwloc = dependency('hwloc', version: '>=2.1', include_type: 'system')
xxhash = dependency('libxxhash', version: '>=0.8', include_type: 'system')
jansson = dependency('jansson', include_type: 'system')
pcre2 = dependency('libpcre2-8', version: '>=10.30', include_type: 'system')
clblast = dependency(
  'clblast',
  version: '>=1.5.3',
  required: get_option('clblast'),
  include_type: 'system',
)
threads = dependency('threads')
libm = cc.find_library('m', required: false)

subdir('include')
subdir('cl')
subdir('lib')
subdir('check')
subdir('cli')

# A terrain to try the program on, at the top of the build folder.
sample_terrain = []
if meson.can_run_host_binaries()
  foreach name : gdal.found() ? ['terrain.npy', 'terrain.tif'] : ['terrain.npy']
    sample_terrain += custom_target(
      output: name,
      command: [terrain_program, '@OUTPUT@'],
      build_by_default: not meson.is_subproject(),
    )
  endforeach
endif
alias_target('program', clplace_program, sample_terrain)

if get_option('python')
  subdir('python')
endif

subdir('tests')
