tailrace_layer(mcap
  SOURCES chunk_groups.cc codec.cc compression.cc identity.cc opening.cc profile.cc profile_writer.cc runs.cc
          scanner.cc sealing.cc side_channel.cc span_index.cc span_reader.cc summary.cc writer.cc
          definitions.cc framing.cc index_check.cc probe.cc resync.cc
  USES tailrace::base external::lz4 external::zstd)
set_source_files_properties(profile_writer.cc PROPERTIES
  COMPILE_DEFINITIONS TAILRACE_VERSION="${PROJECT_VERSION}")
