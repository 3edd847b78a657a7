find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# tailrace_test(<layer> SOURCES <file>... USES <target>...) makes the program <layer>_test.
function(tailrace_test layer)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${layer}_test ${arg_SOURCES})
  tailrace_configure(${layer}_test)
  target_include_directories(${layer}_test PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  # Optimising the assertions would double the time that the tests take to compile.
  target_compile_options(${layer}_test PRIVATE -O0)
  target_link_libraries(${layer}_test PRIVATE GTest::gmock_main ${arg_USES})
  gtest_discover_tests(${layer}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

if(TAILRACE_ENGINE)
  add_subdirectory(columns)
  add_subdirectory(decode)
endif()
