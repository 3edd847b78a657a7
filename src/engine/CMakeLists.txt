tailrace_layer(engine
  SOURCES cat.cc engine.cc json_output.cc merge.cc message_lines.cc rank_sorter.cc replace_file.cc
          time_merge.cc
          merge/bag_metadata.cc merge/carry.cc merge/extras.cc merge/input.cc merge/known_types.cc
          merge/repeats.cc merge/retention.cc merge/ros_qos.cc merge/row_packer.cc
  USES tailrace::source tailrace::sql tailrace::types tailrace::views)
