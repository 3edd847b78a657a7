tailrace_layer(log
  SOURCES background.cc channel.cc checks.cc collector.cc custom_sink.cc dispatcher.cc error_log.cc
          file_series.cc file_sink.cc folder_sink.cc global.cc intake.cc
          journal/catalog.cc journal/journal.cc journal/keeper.cc journal/link.cc
          journal/mapped_file.cc journal/remainder.cc
          lane.cc mapping.cc outlet.cc process.cc pruner.cc recording.cc
          recording_core.cc registry.cc relay.cc retention.cc ring.cc save.cc shelf.cc thread_state.cc
          topic_filter.cc writer_thread.cc
  USES tailrace::mcap tailrace::types)
