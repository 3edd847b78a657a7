#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tailrace::source {

/// What is known of one file or connection, apart from its messages.
struct FileStatus {
  enum class State {
    unfinished,  ///< It has no footer: it is still being written, or its writer died.
    finished,
    failed,  ///< Reading stopped for good, as a problem explains.
  };
  struct Attachment {
    std::string name;
    std::string media_type;
    uint64_t bytes = 0;
    uint64_t offset = 0;  ///< Of its record.
  };
  struct Metadata {
    std::string name;
    std::map<std::string, std::string, std::less<>> values;
  };

  std::string path;
  State state = State::unfinished;
  uint64_t bytes = 0;
  uint64_t bytes_read = 0;            ///< Up to the end of the last whole record.
  std::string end_marker = "footer";  ///< What the file lacks while it is unfinished.
  std::string profile;
  std::string library;
  // Without the records that the `tailrace` profile keeps for itself.
  std::vector<Attachment> attachments;
  std::vector<Metadata> metadata;

  // Only while it is followed and unfinished.
  bool has_writer = false;   ///< As far as can be told. One that does not exist yet counts.
  int64_t last_rows_at = 0;  ///< When rows last came, on the wall clock.

  // Only of a connection that is followed.
  bool is_connecting = false;
  bool has_connected = false;
  uint64_t dropped = 0;      ///< Messages that the server left out.
  int64_t last_drop_at = 0;  ///< On the wall clock.
};

}  // namespace tailrace::source
