cmake_minimum_required(VERSION 3.25)
project(tailrace VERSION 0.1.0 LANGUAGES CXX)

option(TAILRACE_ENGINE "Build the engine and the command, not only the logging SDK"
       ${PROJECT_IS_TOP_LEVEL})
option(TAILRACE_TESTS "Build the tests" OFF)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

include(cmake/targets.cmake)

include(cmake/sdk_dependencies.cmake)
add_subdirectory(src/base)
add_subdirectory(src/mcap)
add_subdirectory(src/log)

if(TAILRACE_ENGINE)
  include(cmake/engine_dependencies.cmake)
  add_subdirectory(src/columns)
  add_subdirectory(src/decode)
  add_subdirectory(src/store)
  add_subdirectory(src/source)
  add_subdirectory(src/cache)
  add_subdirectory(src/views)
  add_subdirectory(src/sql)
  add_subdirectory(src/engine)
  add_subdirectory(src/server)
  add_subdirectory(src/demo)
  add_subdirectory(src/cli)
endif()

if(TAILRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
