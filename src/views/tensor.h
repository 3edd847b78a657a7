#pragma once

#include "store/field_path.h"
#include "views/distribution.h"
#include "views/message.h"

namespace tailrace::views {

/// Which plane of a tensor to take.
struct SliceChoice {
  /// The dimension of the rows and that of the columns, each by index or by name. By default, the
  /// last two. A tensor with fewer is one row.
  store::FieldPath dimensions;
  /// One for each dimension; those of the two above are ignored. By default, zeros.
  std::vector<int64_t> indices;
};

struct TensorSlice {
  std::optional<Time> time;     ///< Nothing if it is static.
  std::vector<uint64_t> shape;  ///< Of the whole tensor.
  std::vector<std::string> dimension_names;
  std::vector<size_t> dimensions;  ///< The chosen ones, by index.
  ElementType type = ElementType::uint8;
  uint64_t rows = 1;
  uint64_t columns = 1;
  std::vector<std::byte> data;  ///< Row after row.

  size_t bytes() const;
};

View<TensorSlice> tensor_slice(cache::Scope& scope, const MessageQuery& query,
                               const SliceChoice& choice);

/// One distribution, of the whole tensor, so that all its slices can share a scale.
View<Distributions> tensor_statistics(cache::Scope& scope, const MessageQuery& query);

}  // namespace tailrace::views
