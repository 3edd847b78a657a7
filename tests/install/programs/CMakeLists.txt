# A user's project. With REPOSITORY it fetches Tailrace, and otherwise finds an installed one.
cmake_minimum_required(VERSION 3.25)
project(robot LANGUAGES CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(tailrace GIT_REPOSITORY "${REPOSITORY}" GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(tailrace)
else()
  find_package(tailrace 0.1 REQUIRED COMPONENTS log live OPTIONAL_COMPONENTS engine)
endif()

add_executable(count count.cc)
target_link_libraries(count PRIVATE tailrace::log tailrace::live)

if(tailrace_engine_FOUND)
  add_executable(sum sum.cc)
  target_link_libraries(sum PRIVATE tailrace::engine)
endif()
