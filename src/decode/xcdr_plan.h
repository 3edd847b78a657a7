#pragma once

#include <vector>

#include "decode/batch.h"
#include "decode/xcdr_dialect.h"

namespace tailrace::decode::xcdr {

/// Decodes the messages of one struct or union, in any form of CDR.
class XcdrPlan final : public Plan {
 public:
  explicit XcdrPlan(Node root) : root_(std::move(root)), dialects_(root_) {}

  const Fields& fields() const override;
  Result<Decoded> decode(std::span<const Bytes> payloads,
                         std::span<const int> wanted) const override;

  /// The builder of each field, for read().
  std::vector<Builder*> columns_of(Batch& batch) const;
  /// Reads one message, as Batch::run() asks.
  bool read(Bytes payload, std::span<Builder* const> columns, Walk& walk) const;

 private:
  Node root_;
  Dialects dialects_;
};

}  // namespace tailrace::decode::xcdr
