tailrace_test(decode
  SOURCES harness.cc json_test.cc protobuf_test.cc ros_test.cc
  USES tailrace::decode protobuf::libprotobuf)
