#pragma once

#include <optional>
#include <string_view>

#include "base/errors.h"
#include "base/file.h"
#include "source/container.h"

/// The records of a ROS 1 bag, version 2.0: each is a header of named fields, and then data.
namespace tailrace::source::ros {

inline constexpr std::string_view bag_magic = "#ROSBAG V2.0\n";

enum class Op : uint8_t { message = 2, bag_header, index, chunk, chunk_info, connection };

/// A list of name=value, each after its length. Of two with one name, the first counts.
class BagFields {
 public:
  BagFields() = default;
  explicit BagFields(Bytes fields) : fields_(fields) {}

  /// Takes the first field off. False if no sound one is left.
  bool next(std::string_view& name, Bytes& value);
  bool empty() const { return fields_.empty(); }

  std::optional<Bytes> find(std::string_view name) const;
  /// Empty if it is missing.
  std::string_view text(std::string_view name) const {
    return to_text(find(name).value_or(Bytes()));
  }
  template <typename T>
  Result<T> number(std::string_view name) const {
    const std::optional<Bytes> value = find(name);
    if (!value || value->size() != sizeof(T)) return damaged("it has no sound field ", name);
    return load<T>(value->data());
  }
  Result<Time> time(std::string_view name) const;

 private:
  Bytes fields_;
};

/// All of a record that comes before its data.
struct BagHead {
  Op op = Op::message;
  BagFields fields;
  uint64_t size = 0;  ///< With both lengths.
  uint64_t data_size = 0;

  uint64_t record_size() const { return size + data_size; }
  /// The records of such a chunk are read as if they stood outside it. So they can be read while
  /// it is still open.
  bool is_plain_chunk() const { return op == Op::chunk && fields.text("compression") == "none"; }
  /// Of the data, once that is decompressed.
  uint64_t content_size() const;
};

/// Nothing if `bytes` end before the head does.
Result<std::optional<BagHead>> parse_head(Bytes bytes);
/// As parse_head(), from a file. The head points into `scratch`.
Result<std::optional<BagHead>> read_head(const InputFile& file, uint64_t offset, Buffer& scratch);

/// The id in the field `conn`.
Result<uint16_t> connection_id(const BagHead& head);
Result<Declaration> parse_connection(const BagHead& head, Bytes data);

}  // namespace tailrace::source::ros
