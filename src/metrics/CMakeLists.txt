find_package(nlohmann_json CONFIG REQUIRED)

tailrace_layer(metrics
  SOURCES connector.cc dialect.cc rows.cc
          arrow_rows.cc buckets.cc calendar.cc connector_file.cc external_source.cc
          file_connector.cc filter.cc loader.cc plan.cc project.cc query_json.cc recipe.cc
          recording_source.cc relation.cc service.cc source.cc spine.cc syntax.cc topic_tables.cc
          view.cc workspace.cc yaml_map.cc
  USES tailrace::cache tailrace::sql yaml-cpp::yaml-cpp)
target_link_libraries(tailrace_metrics PRIVATE nlohmann_json::nlohmann_json)
