tailrace_layer(base
  SOURCES base64.cc bytes.cc durable.cc errors.cc file.cc json_writer.cc percent_encoding.cc problems.cc
          spill_buffer.cc text.cc thread.cc time.cc utf8.cc
  USES external::deflate Threads::Threads)
