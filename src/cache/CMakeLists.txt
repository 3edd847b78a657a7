tailrace_layer(cache
  SOURCES effect.cc history.cc read.cc readers.cc resolver.cc scope.cc
  USES tailrace::store)
