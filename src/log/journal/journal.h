#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <vector>

#include "log/journal/format.h"
#include "log/journal/mapped_file.h"
#include "log/topic.h"
#include "tailrace/recording_info.h"
#include "tailrace/sink.h"

namespace tailrace::detail {

/// The file that holds a recording's rings, and a catalog of all that their frames refer to. It is
/// whole after each store, whenever the process dies. Thread-safe, and calls no code of the user's.
///
/// What it finds no room for goes on without it, and take_error() says so.
class Journal {
 public:
  /// A number that a reader finds as it was last stored.
  class Word {
   public:
    explicit Word(uint64_t& place) : place_(&place) {}
    void store(uint64_t value) const {
      std::atomic_ref(*place_).store(value, std::memory_order_release);
    }

   private:
    uint64_t* place_;
  };

  static Result<std::shared_ptr<Journal>> create(const std::filesystem::path& folder,
                                                 const RecordingInfo& recording, uint64_t writer);
  Journal(std::filesystem::path path, std::shared_ptr<MappedFile> file, std::string recording,
          uint64_t writer);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() { remove(); }

  const std::filesystem::path& path() const { return path_; }

  void add(const Topic& topic);
  void add(const Timeline& timeline);
  void add(const std::vector<std::string>& field_set, uint32_t number);
  /// Returns where its next sequence number goes.
  Word add(const Stream& stream);
  /// Returns where the id of the sink's open file goes.
  Word add_sink(const SinkOptions& content);

  // These are empty if there is no room.
  Mapping add_ring(size_t capacity);
  Mapping add_parcel(size_t size);

  /// The first failure since the last call.
  Status take_error();
  // As MappedFile's.
  void remove();
  void detach() { file_->detach(); }

 private:
  Mapping allocate(size_t size, MappedFile::Place place);
  Word append(journal::Kind kind, uint32_t number, uint64_t word, Bytes body);
  // These two need the lock.
  Word put(journal::Kind kind, uint32_t number, uint64_t word, Bytes body);
  void note(const Status& error);

  const std::filesystem::path path_;
  const std::shared_ptr<MappedFile> file_;
  const std::string recording_;
  const uint64_t writer_;

  std::mutex mutex_;
  std::vector<Mapping> catalog_;
  std::span<std::byte> rest_;  ///< Of its last part. There is always room for a jump.
  uint64_t nowhere_ = 0;       ///< The word of the entries that found no room.
  Status error_;
  bool is_removed_ = false;
};

}  // namespace tailrace::detail
