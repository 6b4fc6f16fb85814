# What `./dev test-gpu-compilers` builds, besides the program.
layer_dependencies = [opencl.partial_dependency(compile_args: true), threads, libm]
gpu_compiler_tools = [
  shared_module('recorder', 'recorder.c', 'layer.c', 'probe.c', dependencies: layer_dependencies),
  shared_module('monitor', 'monitor.c', 'layer.c', 'probe.c', dependencies: layer_dependencies),
  executable('make_calls', 'make_calls.c', dependencies: trials_dep),
  executable('build_program', 'build_program.c', dependencies: opencl),
]
alias_target('gpu-compiler-tools', gpu_compiler_tools, clplace_program)

test('compiler_checks', find_program('test_checks.py'), suite: 'program', timeout: 120)
