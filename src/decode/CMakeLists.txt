tailrace_layer(decode
  SOURCES batch.cc builder.cc plan.cc
          json_document.cc json_plan.cc json_schema.cc json_shape.cc
          protobuf_plan.cc protobuf_schema.cc
          ros_plan.cc ros_program.cc ros_schema.cc
  USES tailrace::columns)
target_link_libraries(tailrace_decode PRIVATE protobuf::libprotobuf simdjson::simdjson)
