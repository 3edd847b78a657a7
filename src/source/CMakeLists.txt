tailrace_layer(source
  SOURCES block.cc block_plan.cc channel_table.cc describe.cc locate.cc mcap_file.cc
          message_channel.cc message_chunk.cc run_table.cc sources.cc unpack.cc
  USES tailrace::decode tailrace::mcap tailrace::store simdjson::simdjson)
