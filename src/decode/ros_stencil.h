#pragma once

#include <span>
#include <vector>

#include "decode/ros_program.h"

namespace tailrace::decode::ros {

/// The bytes of one sound little-endian message that decide how it is walked: its header, lengths
/// and terminators. A message of the same size that shares those is as sound, and has its members
/// in the same places. So a run of them is read a column at a time, with no walking.
class Stencil {
 public:
  /// The notes that follow are about parts of `message`, in the order of the walk.
  explicit Stencil(Bytes message) : message_(message) {}

  /// At most four bytes, which do not end within the message's first three.
  void note_decisive(Bytes part);
  /// What `step` put in its column: a primitive, primitives, a string's text, or an empty message.
  void note_value(const Step& step, Bytes value);
  /// For a column that cannot be filled with one value from each message.
  void spoil() { is_spoiled_ = true; }
  bool is_spoiled() const { return is_spoiled_; }

  /// Adds a row for each message up to the first that does not fit, and returns how many did.
  size_t read(std::span<const Bytes> messages) const;

 private:
  struct Word {
    size_t offset;
    uint32_t mask;
    uint32_t bits;
  };
  struct Value {
    const Step* step;
    size_t offset;
    size_t size;
  };

  bool fits(Bytes message) const;
  static void fill(const Value& value, std::span<const Bytes> messages);

  Bytes message_;
  std::vector<Word> words_;
  std::vector<Value> values_;
  bool is_spoiled_ = false;
};

/// Closes the row of a `primitives` step, whose values are in the machine's byte order.
void put_primitives(const Step& step, Bytes values);

}  // namespace tailrace::decode::ros
