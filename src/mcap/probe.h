#pragma once

#include <optional>
#include <string_view>

#include "base/file.h"
#include "mcap/records.h"

namespace tailrace::mcap {

/// What the opcode and the length at some place say, which may be no record at all.
struct Head {
  Opcode opcode = Opcode::none;
  uint64_t offset = 0;
  uint64_t length = 0;

  /// Whether some record could begin so. Only then does end() mean anything.
  bool is_possible() const { return opcode != Opcode::none && length <= max_record_size; }
  bool is_known() const { return opcode != Opcode::none && opcode <= Opcode::data_end; }
  uint64_t body() const { return offset + record_prefix_size; }
  uint64_t end() const { return body() + length; }
};

/// Looks at any place in a file as if a record began there, without reading that record.
class Probe {
 public:
  /// Sees the file up to `size`. `known` is its bytes from `known_offset`, which spare it reads.
  /// Without a file they are all that there is.
  Probe(const InputFile* file, uint64_t size, Bytes known = {}, uint64_t known_offset = 0)
      : file_(file), size_(size), known_(known), known_offset_(known_offset) {}

  uint64_t size() const { return size_; }
  /// The first failure to read. From then on the file seems to have ended.
  const Status& status() const { return status_; }
  /// How many bytes it has been asked for.
  uint64_t work() const { return work_; }
  /// For the part of a view that was not looked at.
  void refund(uint64_t count) { work_ -= count; }

  /// Fewer than `count` at the end of the file. Valid until the next call of any method.
  Bytes view(uint64_t offset, uint64_t count) {
    work_ += count;
    const uint64_t at = offset - known_offset_;
    const bool is_known = at <= known_.size() && count <= known_.size() - at;
    return is_known ? known_.subspan(at, count) : read(offset, count);
  }
  bool has(uint64_t offset, std::string_view text) {
    return to_text(view(offset, text.size())) == text;
  }
  template <typename T>
  std::optional<T> number(uint64_t offset) {
    const Bytes bytes = view(offset, sizeof(T));
    return bytes.size() == sizeof(T) ? std::optional(load<T>(bytes.data())) : std::nullopt;
  }
  std::optional<Head> head(uint64_t offset) {
    const Bytes prefix = view(offset, record_prefix_size);
    if (prefix.size() < record_prefix_size) return std::nullopt;
    return Head{static_cast<Opcode>(prefix[0]), offset, load<uint64_t>(&prefix[1])};
  }

  /// Where a record of that kind at `offset` ends by the lengths of its own fields. Nothing for a
  /// message, which has none, and if one of them is absurd or lies past `limit`.
  std::optional<uint64_t> end_of_fields(Opcode opcode, uint64_t offset, uint64_t limit);
  /// Whether the fields of a known record fill its length. MCAP has no markers between records, so
  /// this is what tells one from other bytes. A message only has to be long enough.
  bool is_exact(const Head& head);
  /// Whether it is an exact chunk of a known compression, whatever its opcode says.
  bool is_shaped_as_chunk(const Head& head);
  /// Whether the magic and a header are there.
  bool begins_file(uint64_t offset);
  bool only_zeros_from(uint64_t offset);

 private:
  Bytes read(uint64_t offset, uint64_t count);

  const InputFile* file_;
  uint64_t size_;
  Bytes known_;
  uint64_t known_offset_;
  Buffer window_;
  uint64_t window_offset_ = 0;
  uint64_t work_ = 0;
  Status status_;
};

}  // namespace tailrace::mcap
