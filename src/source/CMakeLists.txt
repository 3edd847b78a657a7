tailrace_layer(source
  SOURCES block.cc block_joiner.cc channel_table.cc chunk_builder.cc describe.cc encoded_chunk.cc
          file_watcher.cc fingerprint.cc follower.cc formats.cc
          recorders.cc source_file.cc spooled_pipe.cc ledger.cc live_chunk.cc live_sink.cc locate.cc mcap_file.cc
          message_channel.cc message_chunk.cc run_table.cc sources.cc stored_message.cc unpack.cc
          rrd/batch.cc rrd/chunker.cc rrd/chunks.cc rrd/components.cc rrd/frame.cc
          rrd/plain_columns.cc rrd/rrd_file.cc rrd/scanner.cc rrd/table.cc
  USES tailrace::decode tailrace::mcap tailrace::store simdjson::simdjson)
