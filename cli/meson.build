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

  'formats/alpha.c',
  'formats/axes.c',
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
  'formats/staged_paths.c',
  'formats/staging.c',
  'formats/stored_array.c',
  'raster/unpacked.c',
  'raster/voids.c',
  'formats/sync.c',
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
  'raster/output_unit.c',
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
  'folder/processes.c',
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
    'formats/gdal/alpha_tag.c',
    'formats/gdal/archive.c',
    'formats/gdal/ascii_grid.c',
    'formats/gdal/checked_mosaic.c',
    'formats/gdal/checked_tile.c',
    'formats/gdal/container.c',
    'formats/gdal/convert.c',
    'formats/gdal/copy.c',
    'formats/gdal/decimal_marks.c',
    'formats/gdal/describe.c',
    'formats/gdal/driver.c',
    'formats/gdal/dropped.c',
    'formats/gdal/gdal_format.c',
    'formats/gdal/ground.c',
    'formats/gdal/projection.c',
    'formats/gdal/inspect.c',
    'formats/gdal/lossy.c',
    'formats/gdal/members.c',
    'formats/gdal/point_grid.c',
    'formats/gdal/point_table.c',
    'formats/gdal/quantities.c',
    'formats/gdal/remedy.c',
    'formats/gdal/sample.c',
    'formats/gdal/sidecar_users.c',
    'formats/gdal/sidecars.c',
    'formats/gdal/sink.c',
    'formats/gdal/source.c',
    'formats/gdal/stack.c',
    'formats/gdal/stack_imagej.c',
    'formats/gdal/stack_ome.c',
    'formats/gdal/stack_shaped.c',
    'formats/gdal/supplement.c',
    'formats/gdal/support.c',
    'formats/gdal/text_cells.c',
    'formats/gdal/text_grid.c',
    'formats/gdal/tiff.c',
    'formats/gdal/tiff_chain.c',
    'formats/gdal/tiff_copy.c',
    'formats/gdal/tiff_direct.c',
    'formats/gdal/tiff_inks.c',
    'formats/gdal/tiff_layout.c',
    'formats/gdal/tiff_pages.c',
    'formats/gdal/tiff_record.c',
    'formats/gdal/tiff_tags.c',
    'formats/gdal/verify.c',
    'formats/gdal/virtual_tiff.c',
    'formats/gdal/vrt.c',
    'formats/gdal/vrt_background.c',
    'formats/gdal/xyz_digits.c',
  )
  if gdal.version().version_compare('>=3.2')
    cli_sources += files(
      'formats/gdal/netcdf_axes.c',
      'formats/gdal/netcdf_copy.c',
      'formats/gdal/netcdf_missing.c',
      'formats/gdal/netcdf_series.c',
      'formats/gdal/netcdf_sink.c',
      'formats/gdal/netcdf_size.c',
      'formats/gdal/netcdf_source.c',
    )
  endif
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

# A program's shared libraries would also serve the drivers that it loads. So the programs that
# carry their libraries to other systems, in the wheel and the GPU kit, link these statically.
archives = []
foreach name : ['hwloc', 'xxhash', 'jansson', 'pcre2-8']
  archives += cc.find_library(name, static: true, required: false, disabler: true)
endforeach
archives += declare_dependency(link_args: ['-l:libudev.so.1', '-Wl,--exclude-libs,ALL'])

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
