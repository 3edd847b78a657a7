# A project of its own, which needs the engine's dependencies and uses only the public headers.
cmake_minimum_required(VERSION 3.25)
project(tailrace_engine_examples LANGUAGES CXX)

if(NOT TARGET tailrace::engine)
  set(TAILRACE_ENGINE ON)
  set(TAILRACE_PYTHON OFF)
  add_subdirectory(../.. tailrace)
endif()

foreach(example recording_index threshold_trigger)
  add_executable(${example} ${example}.cc)
  target_link_libraries(${example} PRIVATE tailrace::engine tailrace::log)
endforeach()
