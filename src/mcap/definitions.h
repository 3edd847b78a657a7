#pragma once

#include <map>
#include <memory>

#include "mcap/scanner.h"

namespace tailrace::mcap {

/// Finds schemas and channels whose first record was lost, anywhere in their file: in its summary,
/// also a partial or misplaced one, in sound chunks, and at last in what is left of damaged ones.
class DefinitionFinder {
 public:
  template <typename T>
  struct Found {
    T record;
    bool is_from_damage = false;
  };

  /// The file starts at `offset`. Nothing is read until a definition is asked for.
  DefinitionFinder(std::shared_ptr<const InputFile> file, uint64_t offset)
      : file_(file), start_(offset), scanner_(std::move(file), offset) {}

  /// Null if there is none. Valid until the next call.
  const Found<Schema>* schema(uint16_t id);
  const Found<Channel>* channel(uint16_t id);

 private:
  void read_on();
  void scan();
  void take(const Record& record, bool is_from_damage);
  void take_chunk(const Record& record);
  void salvage(Bytes bytes);
  void salvage_plain(Bytes part);

  std::shared_ptr<const InputFile> file_;
  uint64_t start_;
  Scanner scanner_;
  uint64_t size_read_ = 0;
  bool has_ended_ = false;
  std::map<uint16_t, Found<Schema>> schemas_;
  std::map<uint16_t, Found<Channel>> channels_;
};

}  // namespace tailrace::mcap
