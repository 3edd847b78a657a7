tailrace_layer(archetypes
  SOURCES archetypes.cc entity.cc media.cc spatial.cc
  USES tailrace::decode tailrace::store)
