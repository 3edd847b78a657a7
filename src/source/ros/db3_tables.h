#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "mcap/chunk_groups.h"
#include "source/container.h"
#include "source/ros/message_types.h"
#include "source/ros/sqlite.h"

namespace tailrace::source::ros {

/// The tables of a ROS 2 bag's SQLite file. A block is a range of the ids of its messages.
///
/// Its writer only appends, with ids that count up by one. So rows that follow on from each other
/// can be trusted even if a commit came between, and anything else only if none did.
class Db3Tables final : public Container {
 public:
  Db3Tables(std::string path, std::shared_ptr<const InputFile> file)
      : database_(std::move(path), std::move(file)) {}

  Result<Extract> extract(uint64_t begin, uint64_t end) const override;

  /// Fails if it has a table and is no bag.
  Status check_kind() const;

  struct Listing {
    enum class End {
      full,     ///< More may follow.
      last,     ///< These are all the rows, so far.
      pending,  ///< The next row is still being written, or was cut off.
      damaged,  ///< The next row cannot be read.
    };
    mcap::ChunkGroup group;
    End end = End::last;
    Status damage;
  };
  /// The rows from the id `begin`, up to about `size` bytes. Reads no large payload.
  Result<Listing> list(uint64_t begin, uint64_t size) const;
  /// After damage at `id`: the id of a later row that can be read, if there is any.
  std::optional<uint64_t> find_sound_row(uint64_t id) const;

  /// `types` overrule a definition whose hash is neither its topic's nor one that ROS makes.
  Result<std::vector<Declaration>> topics(MessageTypes& types) const;
  /// Whether the first message is compressed, as all then are.
  bool has_compressed_messages() const;
  /// Whether the writer has stored its summary of `messages`, as it does when it closes the file.
  bool has_closing_summary(uint64_t messages) const;

  const SqliteFile& database() const { return database_; }

 private:
  /// Calls `read` until that says that it succeeded, or no commit came between.
  Status read_steadily(const std::function<bool()>& read) const;

  SqliteFile database_;
};

}  // namespace tailrace::source::ros
