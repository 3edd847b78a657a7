#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "columns/column.h"
#include "tailrace/status.h"

namespace tailrace::decode {

/// How a channel's messages are encoded, in MCAP's terms. With no schema, its parts are empty.
struct Format {
  std::string message_encoding;
  std::string schema_name;
  std::string schema_encoding;
  std::string schema_data;

  auto operator<=>(const Format&) const = default;
};

struct Failure {
  uint32_t row = 0;
  std::string reason;
};

struct Decoded {
  std::vector<Column> columns;    ///< One for each field asked for, with a row for each payload.
  std::vector<Failure> failures;  ///< By ascending row. These rows are null in every column.
};

/// A schema, compiled. Immutable, so any number of threads may share it.
class Plan {
 public:
  virtual ~Plan() = default;

  /// The messages' top-level members. Names are unique, and all names and strings valid UTF-8.
  virtual const Fields& fields() const = 0;

  /// Decodes the fields at the distinct indexes `wanted`, and steps over the others. Which
  /// payloads fail does not depend on `wanted`, which may be empty.
  virtual Result<Decoded> decode(std::span<const Bytes> payloads,
                                 std::span<const int> wanted) const = 0;

  /// Whether only the messages can tell their fields, as with JSON that has no schema. Such a plan
  /// has no fields: decode with the one that infer() returns.
  virtual bool needs_inference() const { return false; }

  /// A plan with every field of `payloads`. Null unless needs_inference().
  virtual std::shared_ptr<const Plan> infer(std::span<const Bytes> /*payloads*/) const {
    return nullptr;
  }
};

/// Fails, naming the cause, if the encoding is unknown or the schema cannot be read.
Result<std::shared_ptr<const Plan>> compile(const Format& format);

}  // namespace tailrace::decode
