tailrace_layer(source
  SOURCES block.cc block_joiner.cc channel_table.cc chunk_builder.cc describe.cc encoded_chunk.cc
          fingerprint.cc formats.cc ledger.cc live_chunk.cc live_sink.cc locate.cc mcap_file.cc
          message_channel.cc message_chunk.cc run_table.cc sources.cc stored_message.cc unpack.cc
  USES tailrace::decode tailrace::mcap tailrace::store simdjson::simdjson)
