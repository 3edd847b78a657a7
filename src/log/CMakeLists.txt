tailrace_layer(log
  SOURCES dispatcher.cc lane.cc recording.cc recording_core.cc registry.cc
  USES tailrace::mcap)
