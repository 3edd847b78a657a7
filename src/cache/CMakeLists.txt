tailrace_layer(cache SOURCES resolver.cc USES tailrace::store)
