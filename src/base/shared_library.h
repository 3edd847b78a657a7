#pragma once

#include <dlfcn.h>

#include <string>
#include <utility>

namespace tailrace {

/// A library that is loaded when first needed, so that other commands do not wait for it at their
/// start. It is never unloaded.
class SharedLibrary {
 public:
  /// `name` is such as "libpq.so.5". Our packages bring their own copy, as "libtailrace-pq.so.5".
  explicit SharedLibrary(std::string name)
      : name_(std::move(name)),
        handle_(dlopen(("libtailrace-" + name_.substr(3)).c_str(), RTLD_LAZY)) {
    if (handle_ == nullptr) handle_ = dlopen(name_.c_str(), RTLD_LAZY);
    is_whole_ = handle_ != nullptr;
  }

  const std::string& name() const { return name_; }
  /// Whether it loaded, and had all that find() was asked for.
  bool is_whole() const { return is_whole_; }

  template <typename Function>
  Function find(const char* symbol) {
    void* address = handle_ == nullptr ? nullptr : dlsym(handle_, symbol);
    is_whole_ &= address != nullptr;
    return reinterpret_cast<Function>(address);
  }

 private:
  std::string name_;
  void* handle_;
  bool is_whole_ = false;
};

}  // namespace tailrace

/// The function of that name in a SharedLibrary, with the type that its header declares.
#define TR_FIND(library, function) (library).find<decltype(&::function)>(#function)
