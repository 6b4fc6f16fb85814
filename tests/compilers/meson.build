# What `./dev test-gpu-compilers` builds, besides the program.
layer_dep = declare_dependency(
  sources: files('../faults/layer.c', 'probe.c'),
  include_directories: test_includes,
  dependencies: [opencl.partial_dependency(compile_args: true), threads, libm],
)
gpu_compiler_tools = [
  shared_module('recorder', 'recorder.c', dependencies: layer_dep),
  shared_module('monitor', 'monitor.c', dependencies: layer_dep),
  executable('make_calls', 'make_calls.c', dependencies: trials_dep),
  executable('build_program', 'build_program.c', dependencies: opencl),
]
alias_target('gpu-compiler-tools', gpu_compiler_tools, clplace_program)

test('compiler_checks', find_program('test_checks.py'), suite: 'program', timeout: 120)
