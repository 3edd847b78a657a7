tailrace_layer(store
  SOURCES answers.cc budget.cc bundle.cc chunk.cc clears.cc collection.cc compaction.cc derived.cc
          drop.cc editor.cc field_path.cc inventory.cc key_history.cc key_replay.cc keys.cc
          latest_at.cc learned_bounds.cc mailbox.cc packed_ints.cc range.cc
          residency.cc snapshot.cc state_at.cc statics.cc store.cc store_set.cc subset.cc
          survivors.cc switchboard.cc time_order.cc topic_schema.cc upkeep.cc
          public/events.cc public/hub.cc public/table.cc public/time_histograms.cc
          public/topic_tree.cc
  USES tailrace::columns tailrace::types)
