set(viewer "${PROJECT_SOURCE_DIR}/viewer")
set(page "${CMAKE_CURRENT_BINARY_DIR}/page")
file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS "${viewer}/src/*" "${viewer}/public/*")

add_custom_command(
  OUTPUT "${viewer}/node_modules/.package-lock.json"
  COMMAND "${TAILRACE_NPM}" ci --silent --prefer-offline
  WORKING_DIRECTORY "${viewer}"
  DEPENDS "${viewer}/package-lock.json"
  COMMENT "Installing the viewer's packages"
  VERBATIM)

add_custom_command(
  OUTPUT assets.cc
  COMMAND "${TAILRACE_NPM}" run --silent build -- --outDir "${page}" --emptyOutDir
  COMMAND "${Python3_EXECUTABLE}" "${PROJECT_SOURCE_DIR}/tools/embed.py" "${page}"
          "${CMAKE_CURRENT_BINARY_DIR}/assets.cc"
  WORKING_DIRECTORY "${viewer}"
  DEPENDS ${viewer_sources} "${viewer}/index.html" "${viewer}/vite.config.ts"
          "${viewer}/node_modules/.package-lock.json" "${PROJECT_SOURCE_DIR}/tools/embed.py"
  COMMENT "Building the viewer"
  VERBATIM)
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/assets.cc" PROPERTIES
  COMPILE_OPTIONS -Wno-overlength-strings)

tailrace_layer(server
  SOURCES bundle.cc guard.cc http.cc process_use.cc prometheus.cc query_limits.cc request_body.cc
          route.cc server.cc status_figures.cc watches.cc websocket.cc
          gps_api.cc log_api.cc media_api.cc metrics_api.cc plot_api.cc prometheus_api.cc
          row_source.cc scene_api.cc sql_api.cc status_api.cc store_api.cc topic_api.cc
          transforms_api.cc "${CMAKE_CURRENT_BINARY_DIR}/assets.cc"
  USES tailrace::engine external::boost)
