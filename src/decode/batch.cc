#include "decode/batch.h"

#include <arrow/type.h>

#include <utility>

namespace tailrace::decode {

Result<Batch> Batch::open(const Fields& fields, std::span<const Bytes> payloads,
                          std::span<const int> wanted) {
  if (payloads.size() > max_decoded_size) return unsupported("too many messages to decode at once");
  Batch batch;
  batch.payloads_ = payloads;
  batch.places_.resize(fields.size(), -1);
  for (const int field : wanted) {
    if (field < 0 || std::cmp_greater_equal(field, fields.size()) || batch.places_[field] >= 0) {
      return invalid_argument("field ", field, " does not exist, or is wanted twice");
    }
    batch.places_[field] = static_cast<int>(batch.columns_.size());
    batch.columns_.emplace_back(fields[field]->type(), payloads.size());
  }
  return batch;
}

Status Batch::check_size() const {
  size_t size = 0;
  for (const Builder& column : columns_) size += column.byte_size();
  if (size > max_decoded_size) return unsupported("one run of messages decodes to more than 2 GiB");
  return {};
}

void Batch::reject(uint32_t row) {
  failures_.push_back({row, walk_.reason()});
  for (Builder& column : columns_) {
    column.truncate(row);
    column.add_null();
  }
}

Result<Decoded> Batch::finish() {
  TR_TRY(check_size());
  Decoded decoded{.failures = std::move(failures_)};
  for (Builder& column : columns_) decoded.columns.push_back(std::move(column).finish());
  return decoded;
}

}  // namespace tailrace::decode
