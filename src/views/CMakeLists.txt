tailrace_layer(views SOURCES series.cc USES tailrace::cache)
