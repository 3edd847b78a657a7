# tailrace_fuzzers(<name> SOURCES <file>... USES <target>...) makes the program fuzz_<name>. Without
# TAILRACE_FUZZ its files are only compiled, for the warnings and for clang-tidy.
function(tailrace_fuzzers name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  if(TAILRACE_FUZZ)
    add_executable(fuzz_${name} ${arg_SOURCES})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${arg_SOURCES})
  endif()
  tailrace_configure(fuzz_${name})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_target ${arg_USES})
  add_dependencies(fuzzers fuzz_${name})
endfunction()

add_custom_target(fuzzers)
add_library(fuzz_target OBJECT target.cc)
tailrace_configure(fuzz_target)
target_include_directories(fuzz_target PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fuzz_target PUBLIC tailrace::base)

# After each input, libFuzzer visits the counters of the whole program. So there are several.
tailrace_fuzzers(decoders SOURCES decoders.cc USES tailrace::decode)
tailrace_fuzzers(sources SOURCES files.cc USES tailrace::source)
tailrace_fuzzers(robot SOURCES journal.cc protocol.cc USES tailrace::live_client external::json)
tailrace_fuzzers(media SOURCES media.cc USES tailrace::views)
tailrace_fuzzers(requests SOURCES http.cc metrics.cc USES tailrace::server tailrace::log)

if(TAILRACE_FUZZ)
  # Only the parsers report their coverage, since that slows the tests which share this build.
  set(coverage -fsanitize=fuzzer-no-link)
  foreach(layer archetypes base columns decode live live_client mcap metrics server source types)
    target_compile_options(tailrace_${layer} PRIVATE ${coverage})
  endforeach()
  set(views "${PROJECT_SOURCE_DIR}/src/views")
  set_property(SOURCE "${views}/gltf.cc" "${views}/robot/urdf.cc" TARGET_DIRECTORY tailrace_views
               APPEND PROPERTY COMPILE_OPTIONS ${coverage})
  set(journal "${PROJECT_SOURCE_DIR}/src/log/journal")
  set_property(SOURCE "${journal}/catalog.cc" "${journal}/remainder.cc" TARGET_DIRECTORY tailrace_log
               APPEND PROPERTY COMPILE_OPTIONS ${coverage})
endif()
