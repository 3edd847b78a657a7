tailrace_layer(metrics
  SOURCES connector.cc dialect.cc rows.cc
  USES tailrace::cache tailrace::sql yaml-cpp::yaml-cpp)
