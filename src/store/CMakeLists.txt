tailrace_layer(store
  SOURCES chunk.cc clears.cc field_path.cc hub.cc latest_at.cc range.cc residency.cc statics.cc
          store.cc timeline_index.cc topic_schema.cc topic_tree.cc
  USES tailrace::columns)
