find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_custom_target(unit_tests)

# tailrace_test(<layer> SOURCES <file>... USES <target>...) makes the program <layer>_test.
function(tailrace_test layer)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${layer}_test ${arg_SOURCES})
  tailrace_configure(${layer}_test)
  target_include_directories(${layer}_test PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  # Optimising the assertions would double the time that the tests take to compile.
  target_compile_options(${layer}_test PRIVATE -O0)
  target_link_libraries(${layer}_test PRIVATE GTest::gmock_main ${arg_USES})
  add_dependencies(unit_tests ${layer}_test)
  gtest_discover_tests(${layer}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

# Programs that the Python tests drive.
foreach(program dump_records log_script log_until_killed write_samples)
  add_executable(${program} programs/${program}.cc)
  tailrace_configure(${program})
  target_link_libraries(${program} PRIVATE tailrace::log)
endforeach()

tailrace_test(base SOURCES base/base_test.cc USES tailrace::base)
tailrace_test(mcap SOURCES mcap/identity_test.cc mcap/mcap_test.cc
              mcap/span_index_test.cc USES tailrace::mcap)
add_subdirectory(log)
add_subdirectory(live)

if(TAILRACE_ENGINE)
  add_subdirectory(columns)
  add_subdirectory(decode)
  add_subdirectory(docs)
  add_subdirectory(types)  # Its tests read with the libprotobuf that the engine finds.

  tailrace_test(rerun SOURCES archetypes/archetypes_test.cc source/rrd_test.cc
                USES tailrace::archetypes tailrace::source)
  target_compile_definitions(rerun_test PRIVATE
    TAILRACE_RERUN_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/formats/rerun")

  add_executable(read_in_slices programs/read_in_slices.cc)
  tailrace_configure(read_in_slices)
  target_link_libraries(read_in_slices PRIVATE tailrace::source)

  add_executable(read_each programs/read_each.cc)
  tailrace_configure(read_each)
  target_link_libraries(read_each PRIVATE tailrace::source)

  add_library(kill_at_step MODULE programs/kill_at_step.cc)
  tailrace_configure(kill_at_step)
  set_target_properties(kill_at_step PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  target_link_libraries(kill_at_step PRIVATE ${CMAKE_DL_LIBS})

  add_library(faulty_system MODULE programs/faulty_system.cc)
  tailrace_configure(faulty_system)
  set_target_properties(faulty_system PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  target_link_libraries(faulty_system PRIVATE ${CMAKE_DL_LIBS})

  add_executable(log_numbers programs/log_numbers.cc)
  tailrace_configure(log_numbers)
  target_link_libraries(log_numbers PRIVATE tailrace::live)

  add_library(test_support STATIC support/live_store.cc support/memory_chunk.cc)
  tailrace_configure(test_support)
  target_link_libraries(test_support PUBLIC tailrace::source)

  tailrace_test(store SOURCES store/hub_test.cc store/key_replay_test.cc
                store/learned_bounds_test.cc store/store_test.cc store/upkeep_test.cc USES test_support)
  tailrace_test(source SOURCES source/block_bundle_test.cc source/file_watcher_test.cc
                USES tailrace::source)
  tailrace_test(cache SOURCES cache/resolver_test.cc USES test_support tailrace::cache)
  tailrace_test(model SOURCES model/model_test.cc model/questions.cc model/twin.cc
                USES test_support tailrace::cache)
  target_compile_options(model_test PRIVATE -O1)  # It runs for longer than it compiles.
  tailrace_test(views SOURCES views/series_test.cc USES test_support tailrace::views)
  tailrace_test(pieces SOURCES views/text_log_test.cc views/track_test.cc
                USES test_support tailrace::views)
  tailrace_test(frames SOURCES views/transforms_test.cc views/urdf_test.cc
                USES test_support tailrace::views)
  tailrace_test(plot SOURCES views/line_test.cc views/states_test.cc
                USES test_support tailrace::views)
  # The first copy of an inline function wins, and under ThreadSanitizer it must be a checked one.
  tailrace_test(engine SOURCES engine/database_test.cc engine/rank_sorter_test.cc
                engine/messages_test.cc engine/metrics_test.cc
                USES tailrace::store tailrace::cache tailrace::sql tailrace::source tailrace::log
                     tailrace::engine)
  tailrace_test(media SOURCES views/decoding_test.cc views/overwriting_test.cc views/reuse_test.cc
    USES tailrace::engine tailrace::log external::png)
  tailrace_test(scene SOURCES views/scene_test.cc USES tailrace::engine tailrace::log external::png)
  tailrace_test(metrics SOURCES metrics/external_test.cc metrics/recordings_test.cc
                USES test_support tailrace::metrics)
  tailrace_test(sql SOURCES sql/scan_test.cc USES test_support tailrace::sql)
endif()
