tailrace_layer(engine
  SOURCES cat.cc database.cc engine.cc json_output.cc look.cc memory_keeper.cc memory_limit.cc
          merge.cc message_lines.cc rank_sorter.cc replace_file.cc time_merge.cc update_queue.cc
          block_merge.cc inherited_output.cc messages.cc open_options.cc recover.cc
          export.cc export/batch.cc export/history.cc export/input.cc export/lake.cc
          export/layout.cc export/tables.cc export/trino_script.cc
          merge/bag_metadata.cc merge/carry.cc merge/extras.cc merge/input.cc merge/repeats.cc
          merge/row_packer.cc metrics.cc moment.cc query_ceiling.cc
          relay/chunk_feed.cc relay/record.cc relay/replay.cc relay/row_relay.cc relay/serve.cc
  USES tailrace::metrics tailrace::source tailrace::sql tailrace::types tailrace::views)
