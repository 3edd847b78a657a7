file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md" "${PROJECT_SOURCE_DIR}/README.md")
set(extract "${PROJECT_SOURCE_DIR}/tools/doc_samples.py")
add_custom_command(OUTPUT samples.cc
  COMMAND "${Python3_EXECUTABLE}" "${extract}" samples.cc
  DEPENDS "${extract}" ${pages}
  VERBATIM)

add_executable(doc_sample run_sample.cc samples.cc)
target_include_directories(doc_sample PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(doc_sample PRIVATE tailrace::engine tailrace::log)
