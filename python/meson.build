# The package calls the library through ctypes, so it needs neither Python's headers nor NumPy here.
package_folder = import('python').find_installation().get_install_dir(pure: false) / 'clplace'

install_subdir(
  'clplace',
  install_dir: package_folder,
  strip_directory: true,
  exclude_directories: ['__pycache__', '_functions/__pycache__', 'ndimage/__pycache__', 'terrain/__pycache__'],
  install_tag: 'python-runtime',
)

# The package carries the library, and the program in which that tries a GPU.
binaries = []
foreach name, target : {'libclplace.so': libclplace.get_shared_lib(), 'helper': helper_program}
  binaries += custom_target(
    input: target,
    output: name,
    command: ['cp', '@INPUT@', '@OUTPUT@'],
    install: true,
    install_dir: package_folder,
    install_tag: 'python-runtime',
  )
endforeach
alias_target('python-binaries', binaries)

# `./dev wheel` puts this in the helper's place.
executable(
  'portable-helper',
  objects: helper_program.extract_all_objects(recursive: false),
  dependencies: [archives, clplace_internal_dep],
  build_by_default: false,
)
