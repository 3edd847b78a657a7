# Its parser writes the tests' schemas and messages.
find_library(TAILRACE_FLATBUFFERS_LIBRARY flatbuffers REQUIRED)

tailrace_test(decode
  SOURCES flatbuffer_test.cc harness.cc idl_test.cc json_test.cc packed_test.cc protobuf_test.cc
          ros_test.cc xcdr_test.cc
  USES tailrace::decode protobuf::libprotobuf external::flatbuffers ${TAILRACE_FLATBUFFERS_LIBRARY})
