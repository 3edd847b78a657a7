tailrace_layer(base
  SOURCES bytes.cc errors.cc json_writer.cc text.cc time.cc
  USES external::deflate Threads::Threads)
