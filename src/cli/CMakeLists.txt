add_executable(tailrace
  arguments.cc cat.cc completion.cc demo.cc export.cc flags.cc get.cc info.cc main.cc merge.cc metrics.cc
  outcome.cc output.cc query.cc record.cc result_writers.cc serve.cc terminal.cc text_table.cc
  allocators.cc recover.cc view.cc viewer.cc)
tailrace_configure(tailrace)
target_link_libraries(tailrace PRIVATE tailrace::demo tailrace::server CLI11::CLI11 ${CMAKE_DL_LIBS})
set_source_files_properties(arguments.cc PROPERTIES
  COMPILE_DEFINITIONS TAILRACE_VERSION="${PROJECT_VERSION}")
