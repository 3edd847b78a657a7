tailrace_layer(source
  SOURCES block.cc block_bundle.cc block_joiner.cc channel_table.cc chunk_builder.cc describe.cc
          crash_journal.cc encoded_chunk.cc file_facts.cc file_watcher.cc fingerprint.cc
          follower.cc formats.cc ledger.cc live_chunk.cc live_sink.cc
          locate.cc lost_definitions.cc plain_messages.cc pooled_file.cc
          mcap_file.cc message_channel.cc message_chunk.cc message_file.cc recorders.cc
          row_gatherer.cc run_table.cc source_file.cc sources.cc spooled_pipe.cc stored_message.cc
          unpack.cc remote/capture.cc remote/connection.cc remote/news.cc remote/storing.cc
          ros/bag_container.cc ros/bag_file.cc ros/bag_folder.cc ros/bag_index.cc ros/bag_record.cc
          ros/compression.cc ros/db3_file.cc ros/db3_tables.cc ros/message_types.cc ros/qos.cc
          ros/sqlite.cc ros/standard_types.cc
          rrd/batch.cc rrd/budget.cc rrd/chunker.cc rrd/chunks.cc rrd/components.cc rrd/frame.cc
          rrd/plain_columns.cc rrd/rrd_file.cc rrd/scanner.cc rrd/table.cc
          text/encoding.cc text/json_line.cc text/layout.cc text/lines.cc text/log_container.cc
          text/log_file.cc text/numbers.cc text/rows.cc text/time_column.cc text/times.cc
  USES tailrace::decode tailrace::live_client tailrace::store simdjson::simdjson external::bz2
       external::sqlite3 external::zstd yaml-cpp::yaml-cpp)
