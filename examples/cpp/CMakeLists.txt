# A project of its own, as a robot's would be. It needs only a compiler, zstd, lz4 and libdeflate.
cmake_minimum_required(VERSION 3.25)
project(tailrace_examples LANGUAGES CXX)

if(NOT TARGET tailrace::log)
  add_subdirectory(../.. tailrace)
endif()

foreach(example columns custom_sink first_log rotation)
  add_executable(${example} ${example}.cc)
  target_link_libraries(${example} PRIVATE tailrace::log)
endforeach()

# Serving also needs the headers of Boost and nlohmann/json.
if(TARGET tailrace::live)
  add_executable(serve serve.cc)
  target_link_libraries(serve PRIVATE tailrace::live)
endif()
