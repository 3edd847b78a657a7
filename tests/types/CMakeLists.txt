tailrace_test(types
  SOURCES allocation_test.cc builtin_test.cc columns_test.cc fields_test.cc harness.cc
          protobuf_test.cc video_test.cc ../support/allocations.cc
  USES tailrace::types protobuf::libprotobuf)

add_executable(type_samples ../programs/type_samples.cc)
tailrace_configure(type_samples)
target_include_directories(type_samples PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(type_samples PRIVATE tailrace::types)

# Passes if the compiler refuses the file with our own words.
add_test(NAME Fields.ExplainAnUnsupportedMember
  COMMAND "${CMAKE_CXX_COMPILER}" -std=c++20 -fsyntax-only
          "-I${PROJECT_SOURCE_DIR}/include" -x c++ "${CMAKE_CURRENT_SOURCE_DIR}/unsupported_member.txt")
set_tests_properties(Fields.ExplainAnUnsupportedMember PROPERTIES
  PASS_REGULAR_EXPRESSION "Tailrace cannot log a member of this type")
