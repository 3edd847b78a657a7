tailrace_layer(metrics
  SOURCES connector.cc dialect.cc rows.cc
  USES tailrace::cache tailrace::sql yaml-cpp::yaml-cpp)

target_sources(tailrace_metrics PRIVATE
  servers/http_client.cc servers/postgres.cc servers/postgres_session.cc servers/text_rows.cc
  servers/trino.cc servers/trino_protocol.cc)
tailrace_load_on_use(tailrace_metrics curl servers/http_client.cc)
tailrace_load_on_use(tailrace_metrics pq servers/postgres_session.cc)
