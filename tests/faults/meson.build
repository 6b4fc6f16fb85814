# An OpenCL layer that presents PoCL's devices as GPUs and makes them fail; machine.h says how.
fault_layer = shared_module(
  'fault_layer',
  'delays.c',
  'disguise.c',
  'drivers.c',
  'faults.c',
  'grid.c',
  'hangs.c',
  'layer.c',
  'machine.c',
  'meeting.c',
  dependencies: [opencl.partial_dependency(compile_args: true), threads, libm],
  include_directories: include_directories('../..'),
)

# A driver for the ICD loader, which hangs or crashes as it starts.
mock_icd = shared_module(
  'mock_icd',
  'mock_icd.c',
  dependencies: opencl.partial_dependency(compile_args: true),
)

rig_dep = declare_dependency(
  link_with: static_library('rig', 'rig.c', dependencies: [support_dep, jansson]),
  dependencies: [support_dep, jansson],
)
rig_env = test_env + {
  # Most of these tests start with an empty cache, and would spend their time on scribbling.
  'MALLOC_PERTURB_': '0',
  'CLPLACE_TEST_FAULT_LAYER': fault_layer.full_path(),
  'CLPLACE_TEST_HELPER': helper_program.full_path(),
  'CLPLACE_TEST_MOCK_ICD': mock_icd.full_path(),
  'CLPLACE_TEST_PROGRAM': clplace_program.full_path(),
}
rig_options = test_options + {'depends': [fault_layer, mock_icd, programs, helper_program]}

foreach name : ['cancel', 'crashes', 'fallback', 'proofs', 'queues', 'records', 'streams', 'warm', 'watchdog']
  program = executable('test_' + name, 'test_' + name + '.c', dependencies: rig_dep)
  suites = ['faults'] + (name in ['cancel', 'proofs', 'warm'] ? ['slow'] : [])
  test(name, program, suite: suites, env: rig_env, kwargs: rig_options)
endforeach
