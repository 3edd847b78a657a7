tailrace_layer(decode
  SOURCES batch.cc builder.cc plan.cc
          cbor_reader.cc msgpack_reader.cc unpacker.cc
          flatbuffer_plan.cc flatbuffer_schema.cc flatbuffer_verifier.cc
          idl_hashed_id.cc idl_parser.cc idl_phrases.cc idl_schema.cc idl_symbols.cc idl_tokens.cc
          json_document.cc json_plan.cc json_schema.cc json_shape.cc json_stencil.cc
          protobuf_plan.cc protobuf_schema.cc protobuf_stencil.cc
          ros_plan.cc ros_program.cc ros_schema.cc ros_stencil.cc ros_xcdr.cc wide_text.cc
          xcdr_dialect.cc xcdr_plan.cc xcdr_reader.cc xcdr_stream.cc
  USES tailrace::columns)
target_link_libraries(tailrace_decode PRIVATE external::flatbuffers protobuf::libprotobuf simdjson::simdjson)
