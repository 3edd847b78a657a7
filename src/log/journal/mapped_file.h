#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/file.h"
#include "log/mapping.h"

namespace tailrace::detail {

/// A new file that is handed out as memory. It is locked until it is removed, or its process is
/// gone, whatever that has forked. Thread-safe.
class MappedFile : public std::enable_shared_from_this<MappedFile> {
 public:
  static Result<std::shared_ptr<MappedFile>> create(const std::string& path);

  enum class Place : bool {
    anywhere,  ///< It may hold anything.
    at_end,    ///< It is zeroed.
  };
  /// At least that much, with its room on the disk, so that a store to it cannot fail.
  Result<Mapping> allocate(size_t size, Place place);
  /// Deletes and unlocks the file. Its mappings stay as they are.
  void remove();
  /// Gives each mapping blank memory instead, so that the disk is let go of.
  void detach();

 private:
  struct Extent {
    uint64_t offset;
    size_t size;
  };

  Status lock();
  void punch_hole(Extent extent);
  void give_back(std::span<std::byte> bytes);

  std::string path_;

  std::mutex mutex_;
  Descriptor descriptor_;
  Mapping lock_;
  uint64_t end_ = 0;
  std::map<std::byte*, Extent> mapped_;
  /// Offsets by the room that they have, which is a power of two so that it fits again.
  std::multimap<size_t, uint64_t> free_;
};

}  // namespace tailrace::detail
