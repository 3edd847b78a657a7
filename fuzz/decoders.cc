// An input is a message encoding, a schema's name, its encoding and its data, and then messages.

#include <algorithm>
#include <numeric>

#include "decode/plan.h"
#include "spell.h"

namespace tailrace::fuzz {
namespace {
// NOLINTBEGIN(bugprone-throwing-static-initialization): the targets register themselves

using Values = std::vector<std::vector<std::string>>;  ///< By field, and then by row.

/// Stencils are cut only in a long batch, and skip the fields that are not wanted.
void compare_with_long_batch(const decode::Plan& plan, std::span<const Bytes> few,
                             const decode::Decoded& alone, const Values& values) {
  std::vector<Bytes> many;
  size_t rounds = 0;
  for (; rounds < 2 || many.size() < 64; ++rounds) many.insert(many.end(), few.begin(), few.end());
  std::vector<int> wanted;
  for (size_t i = few[0].size() % 2; i < values.size(); i += 2)
    wanted.push_back(static_cast<int>(i));

  const auto together = plan.decode(many, wanted);
  require(together.ok(), "a long batch of small messages decodes");
  require(together->failures.size() == rounds * alone.failures.size(),
          "a message fails or not whatever its neighbours are, and whichever fields are wanted");
  for (size_t i = 0; i < wanted.size(); ++i) {
    // The last round meets every stencil.
    const auto length = static_cast<int64_t>(few.size());
    const Column& column = together->columns[i];
    require(spell(column->Slice(column->length - length, length)) == values[wanted[i]],
            "a message has the same values whatever its neighbours are");
  }
}

bool decode_if(Bytes input, std::initializer_list<std::string_view> encodings,
               std::initializer_list<std::string_view> languages) {
  Parts parts(input);
  const decode::Format format{parts.take(), parts.take(), parts.take(), parts.take()};
  if (std::ranges::count(encodings, format.message_encoding) == 0 ||
      std::ranges::count(languages, format.schema_encoding) == 0) {
    return false;
  }
  const auto compiled = decode::compile(format);
  // Each message may fill a mebibyte of columns, which takes long to spell under a sanitizer.
  const auto payloads = parts.rest().first(std::min<size_t>(parts.rest().size(), 16));
  if (!compiled.ok() || payloads.empty()) return false;
  const auto plan = (*compiled)->needs_inference() ? (*compiled)->infer(payloads) : *compiled;

  std::vector<int> wanted(plan->fields().size());
  std::iota(wanted.begin(), wanted.end(), 0);
  const auto decoded = plan->decode(payloads, wanted);
  if (!decoded.ok()) return false;
  Values values;
  size_t bytes = 0;
  for (const Column& column : decoded->columns) {
    require(values.emplace_back(spell(column)).size() == payloads.size(), "a row for each message");
    for (const std::string& value : values.back()) bytes += value.size();
  }
  if (bytes < 16'384) compare_with_long_batch(*plan, payloads, *decoded, values);
  return decoded->failures.size() < payloads.size();
}

const Target ros_msg("ros_msg", [](Bytes input) {
  return decode_if(input, {"ros1", "cdr"}, {"ros1msg", "ros2msg"});
});
const Target idl("idl",
                 [](Bytes input) { return decode_if(input, {"cdr"}, {"ros2idl", "omgidl"}); });
const Target protobuf("protobuf",
                      [](Bytes input) { return decode_if(input, {"protobuf"}, {"protobuf"}); });
const Target flatbuffer("flatbuffer", [](Bytes input) {
  return decode_if(input, {"flatbuffer"}, {"flatbuffer"});
});
const Target json("json",
                  [](Bytes input) { return decode_if(input, {"json"}, {"jsonschema", ""}); });
const Target cbor("cbor",
                  [](Bytes input) { return decode_if(input, {"cbor"}, {"jsonschema", ""}); });
const Target msgpack("msgpack",
                     [](Bytes input) { return decode_if(input, {"msgpack"}, {"jsonschema", ""}); });

// NOLINTEND(bugprone-throwing-static-initialization)
}  // namespace
}  // namespace tailrace::fuzz
