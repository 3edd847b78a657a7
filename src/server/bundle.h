#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "base/json_writer.h"
#include "tailrace/element_type.h"

namespace tailrace::server {

/// Writes a binary answer: a JSON head, and the arrays that it describes. docs/views.md has the
/// layout.
class Bundle {
 public:
  Bundle();
  Bundle(const Bundle&) = delete;
  Bundle& operator=(const Bundle&) = delete;

  /// Inside the head's outermost object.
  JsonWriter& head() { return json_; }

  /// Describes an array as a member of the head's open object. `data` is borrowed until finish().
  void add(std::string_view name, ElementType type, std::initializer_list<uint64_t> shape,
           Bytes data);
  template <ArrayElement T>
  void add(std::string_view name, const std::vector<T>& values) {
    add(name, element_type_of<T>(), {values.size()}, std::as_bytes(std::span(values)));
  }

  std::string finish();

 private:
  std::string text_;
  JsonWriter json_{text_};
  std::vector<Bytes> arrays_;
  size_t data_size_ = 0;
};

}  // namespace tailrace::server
