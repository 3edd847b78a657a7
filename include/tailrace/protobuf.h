#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/message.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "tailrace/encoder.h"
#include "tailrace/status.h"

// Makes generated protobuf messages loggable. All of it is in this header, so that it uses your
// program's libprotobuf, whichever version that is. A message is serialised inside the log call,
// and no thread may change it meanwhile.

namespace tailrace {

namespace detail {

/// Adds `file` after all that it imports, which is the order that readers need.
inline void add_with_imports(const google::protobuf::FileDescriptor& file,
                             std::set<const google::protobuf::FileDescriptor*>& seen,
                             google::protobuf::FileDescriptorSet& files) {
  if (!seen.insert(&file).second) return;
  for (int i = 0; i < file.dependency_count(); ++i) {
    add_with_imports(*file.dependency(i), seen, files);
  }
  file.CopyTo(files.add_file());
}

}  // namespace detail

template <typename T>
concept GeneratedMessage =
    std::derived_from<T, google::protobuf::Message> && requires { T::descriptor(); };

template <GeneratedMessage T>
struct Encoder<T> {
  static constexpr std::string_view encoding = "protobuf";

  static Schema schema() {
    std::set<const google::protobuf::FileDescriptor*> seen;
    google::protobuf::FileDescriptorSet files;
    detail::add_with_imports(*T::descriptor()->file(), seen, files);
    return {std::string(T::descriptor()->full_name()), "protobuf", files.SerializeAsString()};
  }

  static std::vector<std::string> field_names() {
    std::vector<std::string> names(static_cast<size_t>(T::descriptor()->field_count()));
    for (size_t i = 0; i < names.size(); ++i) {
      names[i] = T::descriptor()->field(static_cast<int>(i))->name();
    }
    return names;
  }

  static Status check(const T& message) {
    if (message.IsInitialized()) return {};
    return {StatusCode::invalid_argument,
            std::string(T::descriptor()->full_name()) +
                " lacks required fields: " + message.InitializationErrorString()};
  }

  static size_t size(const T& message, int64_t /*time_ns*/) { return message.ByteSizeLong(); }

  /// Relies on the lengths that size() left in the message.
  static void write(const T& message, int64_t /*time_ns*/, std::span<std::byte> out) {
    std::ignore = message.SerializeWithCachedSizesToArray(reinterpret_cast<uint8_t*>(out.data()));
  }
};

}  // namespace tailrace
