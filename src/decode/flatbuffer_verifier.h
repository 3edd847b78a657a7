#pragma once

#include <flatbuffers/reflection_generated.h>

#include <span>

namespace tailrace::decode::flatbuffer {

/// The schema in `bfbs`, which must be aligned to 8 bytes, or null if it is not one. Only what
/// describes types may be read from it: no attributes, documentation, services or file names.
const reflection::Schema* verified_schema(std::span<const uint8_t> bfbs);

}  // namespace tailrace::decode::flatbuffer
