tailrace_layer(archetypes
  SOURCES archetypes.cc components.cc entity.cc media.cc spatial.cc
  USES tailrace::decode tailrace::store)
