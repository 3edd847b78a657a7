tailrace_layer(engine
  SOURCES cat.cc database.cc engine.cc json_output.cc media.cc memory_keeper.cc memory_limit.cc
          merge.cc message_lines.cc rank_sorter.cc replace_file.cc time_merge.cc update_queue.cc
          merge/bag_metadata.cc merge/carry.cc merge/extras.cc merge/input.cc merge/repeats.cc
          merge/row_packer.cc metrics.cc
  USES tailrace::metrics tailrace::source tailrace::sql tailrace::types tailrace::views)
