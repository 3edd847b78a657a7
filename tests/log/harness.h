#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "log/access.h"
#include "log/recording_core.h"
#include "support/expect.h"
#include "support/temporary_folder.h"
#include "tailrace/tailrace.h"

namespace tailrace::test {

using namespace std::chrono_literals;
using Texts = std::vector<std::string>;

/// A message as a sink got it, or as a file holds it.
struct Received {
  std::string topic;
  std::string data;
  uint32_t channel = 0;
  uint64_t sequence = 0;
  Time time = 0;         ///< The original one.
  Time stored_time = 0;  ///< What a stock reader shows.
  bool is_copy = false;
  bool is_static = false;
  Texts fields;
  std::map<std::string, Time> timelines;
};
using Messages = std::vector<Received>;

/// The data of those on `topic`, or of all.
Texts data_of(const Messages& messages, std::string_view topic = {});
Messages copies_in(Messages messages);
Messages originals_in(Messages messages);
/// The sum of what /tailrace/drops says of `topic`.
uint64_t recorded_drops(const Messages& messages, std::string_view topic);

struct FileContent {
  Messages messages;
  Texts attachments;  ///< As name=data, without the index.
  Texts metadata;     ///< Names, without the recording's own.
  bool is_finished = false;
};
/// What a reader of the file sees now, in file order.
FileContent read_file(const std::string& path);
/// In the order of their names.
Texts files_in(const std::string& folder);
Messages read_folder(const std::string& folder);

/// Keeps what it is given. Read it after a flush.
class MemorySink : public Sink {
 public:
  Status write(const Message& message) override;
  Status attach(const Attachment& attachment) override;
  Status add_metadata(const Metadata& metadata) override;
  Status close() override;

  Messages messages;
  std::map<uint32_t, ChannelInfo> channels;
  Texts documents;
  bool is_closed = false;
};

/// Real files, which fail or dawdle when told to.
struct Disk {
  detail::FileCreator creator();

  std::atomic<int64_t> room = INT64_MAX;  ///< In bytes, for all files together.
  std::atomic<int64_t> max_file_size = INT64_MAX;
  std::atomic<bool> refuses_new_files = false;
  std::atomic<int> syncs = 0;
  std::mutex closing;  ///< While it is held, no file gets closed.
};

void wait_until(const auto& condition) {
  while (!condition()) std::this_thread::sleep_for(2ms);
}

class SdkTest : public testing::Test {
 protected:
  /// With no timed flush, and errors collected.
  RecordingOptions quiet(RecordingOptions options = {});
  Texts errors();

  static std::shared_ptr<MemorySink> join(Recording& recording, const SinkOptions& content = {});
  /// What a sink gets that joins now and leaves at once.
  static Messages replay(Recording& recording, const SinkOptions& content = {});
  Status save_on_disk(Recording& recording, const std::string& to, const FileOptions& options = {});

  const TemporaryFolder scratch;
  const std::string path = scratch / "run.mcap";
  const std::string folder = scratch / "run/";
  Disk disk;

 private:
  std::mutex mutex_;
  Texts errors_;
};

}  // namespace tailrace::test
