tailrace_layer(decode
  SOURCES batch.cc builder.cc plan.cc
          cbor_reader.cc msgpack_reader.cc unpacker.cc
          flatbuffer_plan.cc flatbuffer_schema.cc flatbuffer_verifier.cc
          idl_hashed_id.cc idl_parser.cc idl_phrases.cc idl_schema.cc idl_symbols.cc idl_tokens.cc
          json_document.cc json_plan.cc json_schema.cc json_shape.cc json_stencil.cc
          protobuf_descriptors.cc protobuf_plan.cc protobuf_schema.cc protobuf_stencil.cc
          ros_plan.cc ros_program.cc ros_schema.cc ros_stencil.cc ros_xcdr.cc wide_text.cc
          xcdr_dialect.cc xcdr_plan.cc xcdr_reader.cc xcdr_stream.cc
  USES tailrace::columns
  HIDES external::flatbuffers protobuf::libupb simdjson::simdjson)

# The descriptors of protobuf's well-known types, as a string literal.
set(types any api descriptor duration empty field_mask source_context struct timestamp type wrappers)
list(TRANSFORM types REPLACE ".+" "google/protobuf/\\0.proto")
get_target_property(protoc protobuf::protoc LOCATION)
execute_process(COMMAND "${protoc}" -o "${CMAKE_CURRENT_BINARY_DIR}/well_known_types.bin" ${types}
                COMMAND_ERROR_IS_FATAL ANY)
file(READ "${CMAKE_CURRENT_BINARY_DIR}/well_known_types.bin" hex HEX)
string(REGEX REPLACE ".." "\\\\x\\0" escaped "${hex}")
file(CONFIGURE OUTPUT decode/well_known_types.inc CONTENT [["@escaped@"sv]] @ONLY)
target_include_directories(tailrace_decode PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
