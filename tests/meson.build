# This directory mirrors the source tree. DIRECTORY/test_NAME.c is the test NAME, or cli_NAME in cli/.
unit_tests = [
  'analysis/amdahl/test_critical_path.c',
  'analysis/amdahl/test_scaling_laws.c',
  'analysis/bottleneck/test_shapley.c',
  'analysis/corun/test_contention.c',
  'analysis/scaling/test_curve_features.c',
  'analysis/scaling/test_default_sm_counts.c',
  'analysis/scaling/test_min_sm_search.c',
  'analysis/test_error_bands.c',
  'api/test_api.c',
  'api/test_cancellation.c',
  'api/test_curves.c',
  'api/test_document.c',
  'base/os/test_file.c',
  'base/test_schema.c',
  'base/test_yaml.c',
  'models/memory/test_bandwidth_queue.c',
  'models/memory/test_bank_conflicts.c',
  'models/memory/test_coalescer.c',
  'models/memory/test_l2_cache.c',
  'models/memory/test_reuse_distance.c',
  'models/sm/test_execution_units.c',
  'models/sm/test_occupancy.c',
  'models/sm/test_stall_counts.c',
  'models/sm/test_tensor_rates.c',
  'models/system/test_copy_engine.c',
  'models/system/test_dispatch_policy.c',
  'models/system/test_inter_block_sync.c',
  'models/system/test_topology.c',
  'models/test_policy.c',
  'sim/config/test_card_loader.c',
  'sim/config/test_card_memory.c',
  'sim/config/test_catalogue.c',
  'sim/config/test_host_parameters.c',
  'sim/config/test_model_loader.c',
  'sim/config/test_parameter_continuity.c',
  'sim/config/test_parameter_effects.c',
  'sim/core/test_bandwidth.c',
  'sim/core/test_barrier.c',
  'sim/core/test_block_scheduler.c',
  'sim/core/test_instruction_issue.c',
  'sim/core/test_latency.c',
  'sim/core/test_load_store_unit.c',
  'sim/core/test_miss_window.c',
  'sim/core/test_tma.c',
  'sim/core/test_warp_scheduler.c',
  'sim/runtime/test_anchor.c',
  'sim/runtime/test_extra_anchors.c',
  'sim/runtime/test_memory_capacity.c',
  'sim/runtime/test_refit.c',
  'sim/runtime/test_result_reuse.c',
  'sim/runtime/test_stream_scheduler.c',
  'sim/sampling/test_approximations.c',
  'sim/sampling/test_error_control.c',
  'sim/sampling/test_loop_sampling.c',
  'sim/sampling/test_sampler.c',
  'sim/stats/test_limiter.c',
  'sim/test_conservation.c',
  'sim/test_contended_address.c',
  'sim/test_dram_traffic.c',
  'sim/test_extremes.c',
  'sim/test_scaling_properties.c',
  'traces/accel_sim/test_import_content.c',
  'traces/accel_sim/test_import_formats.c',
  'traces/capture/postprocess/test_capture_semantics.c',
  'traces/capture/postprocess/test_dependency_graph.c',
  'traces/capture/postprocess/test_host_time.c',
  'traces/capture/postprocess/test_launch_timings.c',
  'traces/capture/postprocess/test_persistent_launches.c',
  'traces/capture/postprocess/test_trace_builder.c',
  'traces/capture/reconstruct/test_block_similarity.c',
  'traces/capture/reconstruct/test_derived_classes.c',
  'traces/capture/reconstruct/test_inter_block_waits.c',
  'traces/capture/reconstruct/test_mbarrier_matching.c',
  'traces/capture/reconstruct/test_path_reconstruction.c',
  'traces/capture/reconstruct/test_path_scaling.c',
  'traces/capture/reconstruct/test_work_estimates.c',
  'traces/capture/records/test_launch_filter.c',
  'traces/capture/records/test_nvtx_ranges.c',
  'traces/format/test_compatibility.c',
  'traces/format/test_wst.c',
  'traces/format/test_wst_corruption.c',
  'traces/locality/test_request_clustering.c',
  'traces/locality/test_reuse_profile.c',
  'traces/sass/test_blackwell.c',
  'traces/sass/test_disassembly_parser.c',
  'traces/sass/test_execute.c',
  'traces/sass/test_mma.c',
  'traces/sass/test_source_files.c',
  'traces/sketch/test_sketch.c',
  'traces/sketch/test_sketch_memory.c',
  'traces/test_input.c',
  'traces/test_input_memory.c',
  'traces/test_path_builder.c',
  'traces/test_verifier.c',
  'validate/calibrate/test_calibration.c',
  'validate/compare/test_statistics.c',
  'validate/measure/test_database.c',
  'validate/measure/test_reference_workloads.c',
]

# A unit test links only the core, unless its path starts with one of these prefixes.
dependency_by_prefix = {
  'api/test_api.c': warpstep_dep,
  'api/test_cancellation.c': warpstep_dep,
  'api/test_document.c': warpstep_dep,
  'models/system/test_inter_block_sync.c': capture_dep,
  'sim/config/test_parameter_effects.c': capture_dep,
  'sim/core/test_tma.c': capture_dep,
  'traces/capture/': capture_dep,
  'traces/format/test_compatibility.c': warpstep_dep,
  'traces/sass/test_blackwell.c': capture_dep,
  'validate/': warpstep_dep,
}

cmocka = dependency('cmocka', required: false)
if cmocka.found()
  support = static_library('test_support', 'support.c', dependencies: [core_dep, cmocka])
  foreach source : unit_tests
    name = import('fs').stem(source).substring(5)
    library_dep = core_dep
    foreach prefix_path, prefix_dep : dependency_by_prefix
      if source.startswith(prefix_path)
        library_dep = prefix_dep
      endif
    endforeach
    program = executable('test_' + name, source, link_with: support,
                         dependencies: [library_dep, cmocka])
    test(name, program, workdir: meson.project_source_root(), timeout: 300)
  endforeach
endif

# NVIDIA's occupancy calculator is one C header, so this test needs a toolkit but no GPU.
occupancy_flags = cuda_root == '' ? [] : ['-idirafter', cuda_root / 'include']
if cmocka.found() and cc.has_member('cudaOccFuncAttributes', 'numBlockBarriers',
                                    prefix: '#include <cuda_occupancy.h>', args: occupancy_flags)
  test('occupancy_cuda', executable('test_occupancy_cuda', 'models/sm/test_occupancy_cuda.c',
                                    c_args: occupancy_flags, link_with: support,
                                    dependencies: [core_dep, cmocka]), timeout: 300)
endif

# These may also call the modules of cli/, or run the program.
cli_tests = [
  'cli/commands/test_amdahl.c',
  'cli/commands/test_capture.c',
  'cli/commands/test_cards.c',
  'cli/commands/test_explain.c',
  'cli/commands/test_explain_attribution.c',
  'cli/commands/test_fit.c',
  'cli/commands/test_import_timings.c',
  'cli/commands/test_import_trace.c',
  'cli/commands/test_report.c',
  'cli/commands/test_run.c',
  'cli/commands/test_split.c',
  'cli/commands/test_sweep.c',
  'cli/commands/test_timeline.c',
  'cli/commands/test_validate.c',
  'cli/commands/test_validate_frameworks.c',
  'cli/commands/test_validate_timers.c',
  'cli/test_errors.c',
  'cli/test_groups.c',
  'cli/test_interrupted_writes.c',
  'cli/test_labs.c',
  'cli/test_limiters.c',
  'cli/test_list.c',
  'cli/test_overwrite.c',
  'cli/test_ranges.c',
  'cli/test_refit.c',
  'cli/test_reliability.c',
  'cli/test_resource_limits.c',
  'cli/test_unlaunchable.c',
  'cli/test_usage.c',
  'output/test_escaping.c',
  'output/test_plot.c',
  'output/test_short_names.c',
  'output/test_text.c',
  'output/test_ticks.c',
  'traces/capture/records/test_edited_records.c',
]

if cmocka.found()
  cli_support = static_library('cli_support', 'cli_support.c', dependencies: [cli_dep, cmocka])
  foreach source : cli_tests
    name = (source.startswith('cli/') ? 'cli_' : '') + import('fs').stem(source).substring(5)
    program = executable('test_' + name, source, link_with: [cli_support, support],
                         dependencies: [cli_dep, cmocka])
    test(name, program, workdir: meson.project_source_root(), timeout: 300,
         depends: warpstep, env: {'WARPSTEP_PROGRAM': warpstep.full_path()})
  endforeach
  foreach name : ['public', 'published']
    program = executable('test_' + name, 'validate/public/test_' + name + '.c',
                         link_with: [cli_support, support], dependencies: [cli_dep, cmocka])
    test(name, program, workdir: meson.project_source_root(), timeout: 300,
         depends: public_program, env: {'WARPSTEP_PROGRAM': public_program.full_path()})
  endforeach
endif

if cmocka.found()
  subdir('traces/capture')
endif

test('libraries', find_program('test_libraries.sh'),
     args: [core_library, capture_library, validate_library])
test('ceilings', find_program('validate/test_ceilings.sh'))
test('layers', find_program('test_layers.sh'))
test('docs', find_program('test_docs.sh'), args: warpstep, timeout: 300)
test('released_files', find_program('test_released_files.sh'), args: warpstep, timeout: 1200)

# A program that is built with pkg-config alone cannot load a sanitized library.
if get_option('b_sanitize') == 'none'
  test('install', find_program('packaging/test_install.sh'), args: ['build', meson.project_build_root()],
       depends: installed, timeout: 300)
  test('portable', find_program('packaging/test_portable.sh'))
endif

# This test simulates every reference workload on every core, which takes too long under sanitizers.
if get_option('b_sanitize') == 'none' and get_option('optimization') != '0'
  test('accuracy', find_program('../validate/accuracy.sh'), args: ['check', warpstep],
       timeout: 1200, is_parallel: false)
endif
