tailrace_layer(engine
  SOURCES cat.cc engine.cc json_output.cc message_lines.cc rank_sorter.cc time_merge.cc
  USES tailrace::source tailrace::sql tailrace::views)
