#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "decode/builder.h"
#include "decode/ros_schema.h"

namespace tailrace::decode::ros {

struct Step;

/// A message's members in the order of their bytes, with nested messages laid flat.
using Program = std::vector<Step>;

struct Step {
  enum class Op {
    skip,        ///< Any run of unwanted members whose sizes are fixed.
    primitive,   ///< One number or bool.
    primitives,  ///< An array or sequence of them.
    string,
    wstring,
    empty,   ///< A message with no members.
    repeat,  ///< `body`, for each item of an array or sequence.
    field,   ///< `body`, once. It is there to give a failure the member's name.
  };

  Op op = Op::skip;
  const Member* member = nullptr;
  Builder* out = nullptr;  ///< Null for a member that is not wanted.
  Program body;
  /// How far a skip moves. CDR's padding makes that depend on the position modulo 8, the index.
  std::array<uint64_t, 8> distance{};
};

/// Builds programs for one wire format.
class Assembler {
 public:
  enum class Goal {
    speed,      ///< As few steps as can be.
    diagnosis,  ///< A `field` step for each member.
  };

  Assembler(Version version, Goal goal) : version_(version), goal_(goal) {}

  /// Adds the steps that read `member` into `out`, or check and pass it if `out` is null.
  void add(const Member& member, Builder* out, Program& program) const;

 private:
  void add_value(const Member& member, Builder* out, Program& program) const;
  void add_item(const Member& member, Builder* out, Program& program) const;
  void add_skip(uint32_t width, uint32_t count, Program& program) const;

  Version version_;
  Goal goal_;
};

/// The bytes of padding before a CDR value of `width` bytes, which is a power of two.
constexpr uint64_t padding(uint64_t position, uint64_t width) { return -position & (width - 1); }

}  // namespace tailrace::decode::ros
