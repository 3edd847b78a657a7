add_executable(write_tailrace write_tailrace.cc)
tailrace_configure(write_tailrace)
target_link_libraries(write_tailrace PRIVATE tailrace::log)
