tailrace_layer(demo SOURCES rover.cc USES tailrace::log)
