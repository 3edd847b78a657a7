tailrace_layer(source
  SOURCES block.cc channel_table.cc describe.cc fingerprint.cc ledger.cc locate.cc mcap_file.cc
          message_channel.cc message_chunk.cc run_table.cc sources.cc stored_message.cc unpack.cc
  USES tailrace::decode tailrace::mcap tailrace::store simdjson::simdjson)
