#include "views/tensor.h"

#include <utility>

#include "views/elements.h"
#include "views/room.h"

namespace tailrace::views {
namespace {

/// Its data has exactly the size that its shape and type call for.
struct Tensor {
  std::vector<uint64_t> shape;
  std::vector<std::string> names;
  ElementType type = ElementType::uint8;
  Bytes data;
};

Result<Tensor> read_tensor(const store::Latest& message) {
  const Members members(message, "a tensor");
  Tensor tensor;
  TR_ASSIGN(const auto extents, members.list("shape"));
  TR_ASSIGN(const std::string type_name, members.text("element_type"));
  TR_ASSIGN(tensor.data, members.blob("data"));
  const std::optional<ElementType> type = find_element_type(type_name);
  if (!type) return unsupported("the element type \"", printable(type_name), "\" is not known");
  tensor.type = *type;

  uint64_t size = element_size(tensor.type);
  for (const columns::Cell& cell : extents) {
    const int64_t extent = cell.integer().value_or(-1);
    if (extent < 0) return damaged("shape holds ", printable(cell.text()), ", which is no size");
    tensor.shape.push_back(extent);
    size = saturating_product({size, tensor.shape.back()});
  }
  if (size != tensor.data.size()) {
    return damaged("data has ", count_of(tensor.data.size(), "byte"),
                   ", but shape and element_type need ", size);
  }
  for (const auto& name : message["dimension_names"].items()) tensor.names.push_back(name.text());
  if (!tensor.names.empty() && tensor.names.size() != tensor.shape.size()) {
    return damaged("dimension_names has ", count_of(tensor.names.size(), "name"), " for ",
                   count_of(tensor.shape.size(), "dimension"));
  }
  return tensor;
}

Result<size_t> find_dimension(const Tensor& tensor, const store::FieldPath::value_type& wanted) {
  if (const auto* name = std::get_if<std::string>(&wanted)) {
    const auto found = std::ranges::find(tensor.names, *name);
    if (found == tensor.names.end()) return unknown_name("dimension", *name, tensor.names);
    return static_cast<size_t>(found - tensor.names.begin());
  }
  const int64_t index = std::get<int64_t>(wanted);
  if (index >= 0 && index < std::ssize(tensor.shape)) return static_cast<size_t>(index);
  return invalid_argument("a tensor of ", count_of(tensor.shape.size(), "dimension"),
                          " has no dimension ", index);
}

Result<std::vector<size_t>> choose_dimensions(const Tensor& tensor, const SliceChoice& choice) {
  const size_t rank = tensor.shape.size();
  std::vector<size_t> chosen;
  if (choice.dimensions.empty()) {
    for (size_t i = rank - std::min<size_t>(rank, 2); i < rank; ++i) chosen.push_back(i);
    return chosen;
  }
  for (const auto& wanted : choice.dimensions) {
    TR_ASSIGN(chosen.emplace_back(), find_dimension(tensor, wanted));
  }
  if (chosen.size() == 2 && chosen[0] != chosen[1]) return chosen;
  return invalid_argument("a slice needs two different dimensions");
}

/// In bytes.
struct Steps {
  size_t start = 0;
  size_t row = 0;
  size_t column = 0;
};

Result<Steps> find_steps(const Tensor& tensor, std::span<const size_t> chosen,
                         std::span<const int64_t> indices) {
  if (!indices.empty() && indices.size() != tensor.shape.size()) {
    return invalid_argument("indices has ", count_of(indices.size(), "value"), " for ",
                            count_of(tensor.shape.size(), "dimension"));
  }
  Steps steps;
  size_t stride = element_size(tensor.type);
  for (size_t i = tensor.shape.size(); i-- > 0; stride *= tensor.shape[i]) {
    const int64_t index = indices.empty() ? 0 : indices[i];
    if (i == chosen.back()) {
      steps.column = stride;
    } else if (i == chosen.front()) {
      steps.row = stride;
    } else if (index >= 0 && std::cmp_less(index, tensor.shape[i])) {
      steps.start += index * stride;
    } else {
      return invalid_argument("dimension ", i, " has size ", tensor.shape[i], ", and no index ",
                              index);
    }
  }
  return steps;
}

Result<TensorSlice> take_slice(const store::Latest& message, const SliceChoice& choice,
                               size_t room) {
  TR_ASSIGN(const Tensor tensor, read_tensor(message));
  TR_ASSIGN(const std::vector<size_t> chosen, choose_dimensions(tensor, choice));
  TR_ASSIGN(const Steps steps, find_steps(tensor, chosen, choice.indices));
  TensorSlice slice{message.time, tensor.shape, tensor.names, chosen, tensor.type};
  if (chosen.size() == 2) slice.rows = tensor.shape[chosen.front()];
  if (!chosen.empty()) slice.columns = tensor.shape[chosen.back()];
  const uint64_t size = saturating_product({slice.rows, slice.columns, element_size(slice.type)});
  TR_TRY(check_room("the slice", size, room));
  if (size == 0) return slice;
  slice.data.resize(size);
  visit_element_type(slice.type, [&]<typename T>(T) {
    std::byte* to = slice.data.data();
    for (size_t row = 0; row < slice.rows; ++row) {
      const std::byte* from = &tensor.data[steps.start + row * steps.row];
      for (size_t column = 0; column < slice.columns; ++column, to += sizeof(T)) {
        std::memcpy(to, from + column * steps.column, sizeof(T));
      }
    }
  });
  return slice;
}

std::string spell(const SliceChoice& choice) {
  std::string text;
  for (const auto& dimension : choice.dimensions) {
    text += std::visit([&](const auto& part) { return cache::spell(dimension.index(), part); },
                       dimension);
  }
  for (const int64_t index : choice.indices) append(text, ',', index);
  return cache::spell(text);
}

}  // namespace

size_t TensorSlice::bytes() const {
  size_t total = sizeof *this + heap_bytes(shape, dimension_names, dimensions, data);
  for (const std::string& name : dimension_names) total += heap_bytes(name);
  return total;
}

View<TensorSlice> tensor_slice(cache::Scope& scope, const MessageQuery& query,
                               const SliceChoice& choice) {
  return resolve_message<TensorSlice>(scope, {"tensor_slice", spell(choice)}, query, Kind::tensor,
                                      [&](cache::Scope&, const store::Latest& message) {
                                        return take_slice(message, choice, query.room);
                                      });
}

View<Distributions> tensor_statistics(cache::Scope& scope, const MessageQuery& query) {
  return resolve_message<Distributions>(
      scope, {"tensor_statistics"}, query, Kind::tensor,
      [](cache::Scope&, const store::Latest& message) -> Result<Distributions> {
        TR_ASSIGN(const Tensor tensor, read_tensor(message));
        return Distributions{message.time, distributions(tensor.type, tensor.data, 1)};
      });
}

}  // namespace tailrace::views
