find_package(nlohmann_json CONFIG REQUIRED)

tailrace_layer(metrics
  SOURCES connector.cc dialect.cc rows.cc
          arrow_rows.cc buckets.cc calendar.cc connector_file.cc external_source.cc
          file_connector.cc filter.cc loader.cc plan.cc project.cc query_json.cc recipe.cc
          recording_source.cc relation.cc service.cc source.cc spine.cc syntax.cc topic_tables.cc
          view.cc workspace.cc yaml_map.cc
          servers/http_client.cc servers/postgres.cc servers/postgres_session.cc
          servers/text_rows.cc servers/trino.cc servers/trino_protocol.cc
  USES tailrace::cache tailrace::sql yaml-cpp::yaml-cpp
  HIDES nlohmann_json::nlohmann_json)
tailrace_load_on_use(tailrace_metrics curl servers/http_client.cc)
tailrace_load_on_use(tailrace_metrics pq servers/postgres_session.cc)
