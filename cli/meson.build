cli_sources = files(
  'command.c',
  'common.c',
  'redirect.c',
  'help.c',
  'json.c',
  'message.c',
  'options.c',
  'progress.c',
  'runtime.c',
  'typed_values.c',
  'units.c',

  'formats/checkpoint.c',
  'formats/checkpoint_overwrite.c',
  'formats/checkpoint_writer.c',
  'formats/model_folder.c',
  'formats/cleanup.c',
  'formats/commit.c',
  'raster/context.c',
  'raster/coverage.c',
  'formats/format.c',
  'formats/georeference.c',
  'formats/grid.c',
  'raster/geometry.c',
  'raster/halo.c',
  'formats/identity.c',
  'raster/mosaic.c',
  'raster/neighbours.c',
  'raster/operations.c',
  'formats/nodata.c',
  'formats/npy.c',
  'formats/npy_header.c',
  'formats/number.c',
  'formats/paths.c',
  'formats/protection.c',
  'formats/quantity.c',
  'formats/record.c',
  'formats/scratch.c',
  'formats/siblings.c',
  'formats/staging.c',
  'formats/stored_array.c',
  'raster/unpacked.c',
  'formats/walk.c',
  'formats/words.c',

  'picture/colormap.c',
  'picture/colour_file.c',
  'picture/histogram.c',
  'picture/range.c',

  'tune/scores.c',
  'tune/workloads.c',
)

command_sources = files(
  'commands/bench.c',
  'commands/bundle.c',
  'commands/bundle_inspect.c',
  'commands/bundle_merge.c',
  'commands/check.c',
  'commands/cache.c',
  'commands/calibrate.c',
  'commands/candidates.c',
  'commands/device_listing.c',
  'commands/devices.c',
  'commands/filter.c',
  'commands/filter_help.c',
  'commands/filter_line.c',
  'commands/filter_options.c',
  'raster/bands.c',
  'raster/file.c',
  'raster/holes.c',
  'raster/graph.c',
  'raster/input.c',
  'raster/links.c',
  'raster/output.c',
  'raster/percentiles.c',
  'raster/picture.c',
  'raster/quantities.c',
  'raster/report.c',
  'raster/sink_plan.c',
  'raster/steps.c',
  'raster/stream.c',
  'raster/unfilled.c',
  'commands/matmul.c',
  'commands/one_device.c',
  'commands/plan.c',
  'commands/tune.c',
  'commands/warm.c',

  'folder/adjacency.c',
  'folder/channel.c',
  'folder/context_stamp.c',
  'folder/pool.c',
  'folder/folder.c',
  'folder/inputs.c',
  'folder/interrupt.c',
  'folder/kept.c',
  'folder/listings.c',
  'folder/ranges.c',
  'folder/provenance.c',
  'folder/parameters.c',
  'folder/file_list.c',
  'folder/record_v1.c',
  'folder/assignment.c',
  'folder/survey.c',
  'folder/worker.c',

  'tune/ab_test.c',
  'tune/workload_run.c',
  'tune/ab_child.c',
  'tune/session.c',
  'tune/fixtures.c',
)

cli_dependencies = [clplace_internal_dep]

gdal = dependency('gdal', version: '>=3.0', required: get_option('gdal'), include_type: 'system')
if gdal.found()
  cli_dependencies += declare_dependency(dependencies: gdal, compile_args: '-DCLI_HAS_GDAL')
  cli_sources += files(
    'formats/gdal/ascii_grid.c',
    'formats/gdal/container.c',
    'formats/gdal/decimal_marks.c',
    'formats/gdal/describe.c',
    'formats/gdal/driver.c',
    'formats/gdal/gdal_format.c',
    'formats/gdal/ground.c',
    'formats/gdal/inspect.c',
    'formats/gdal/lossy.c',
    'formats/gdal/members.c',
    'formats/gdal/quantities.c',
    'formats/gdal/sidecar_users.c',
    'formats/gdal/sidecars.c',
    'formats/gdal/sink.c',
    'formats/gdal/source.c',
    'formats/gdal/support.c',
    'formats/gdal/tiff.c',
    'formats/gdal/tiff_record.c',
    'formats/gdal/vrt.c',
    'formats/gdal/vrt_background.c',
  )
endif

# All but the commands, so that tests and build tools can use the parts.
cli_dep = declare_dependency(
  link_with: static_library('cli', cli_sources, dependencies: cli_dependencies),
  include_directories: include_directories('.'),
  dependencies: cli_dependencies,
)

clplace_program = executable(
  'clplace',
  'main.c',
  'manual.c',
  command_sources,
  dependencies: [cli_dep, trials_dep],
  install: true,
)

helper_program = executable(
  'clplace-helper',
  'helper/main.c',
  dependencies: clplace_internal_dep,
  install: true,
)

if meson.can_run_host_binaries()
  custom_target(
    'man-page',
    output: 'clplace.1',
    command: [clplace_program, '--man-page'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
  custom_target(
    'bash-completion',
    output: 'clplace.bash',
    command: [clplace_program, '--bash-completion'],
    capture: true,
    install: true,
    install_dir: get_option('datadir') / 'bash-completion/completions',
  )
endif

terrain_program = executable('terrain', 'sample/terrain.c', dependencies: cli_dep)
