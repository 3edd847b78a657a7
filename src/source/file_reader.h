#pragma once

#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>

#include "base/file.h"
#include "base/progress.h"
#include "source/context.h"
#include "source/file_status.h"
#include "source/reader_options.h"
#include "store/update.h"

namespace tailrace::source {

class ChannelPool;
class Ledger;

/// By recording id.
using Updates = std::map<std::string, store::Update>;

/// How to read what is new in a file.
struct Pass {
  Progress& progress;
  std::stop_token stop;
  bool following = false;
  bool stop_at_first_end = false;
  bool has_ended = false;  ///< Whether no more will come, as in a pipe that was closed.
  bool is_cut = false;     ///< Whether the file is known to lack its last bytes.
};

/// Turns one file of some format into updates, going on from where it stopped each time the file
/// has grown. It knows nothing of waiting. For one thread.
class FileReader {
 public:
  struct Setup {
    Context context;
    std::shared_ptr<ChannelPool> pool;
    std::shared_ptr<Ledger> ledger;
    std::string path;
    std::shared_ptr<const InputFile> file;  ///< Its chunks give this as store::Chunk::file().
    uint64_t origin = 0;                    ///< The file's place among the sources.
    std::string foreign_recording;          ///< For the channels that name none.
    ReaderOptions options;
  };
  /// Gets one block's updates at a time.
  using Emit = std::function<void(Updates)>;

  virtual ~FileReader() = default;

  /// Emits all that is new. Damage is reported as a problem; an error means that the file cannot
  /// be read.
  virtual Status poll(const Emit& emit, const Pass& pass) = 0;
  /// The last call, for a file that is gone: emits that its rows are to be collected.
  virtual void forget(const Emit& emit) = 0;

  virtual const FileStatus& status() const = 0;
  /// Whether its writer leaves the last bytes before FileStatus::bytes_read alone. A change to them
  /// then means that the file was rewritten.
  virtual bool only_appends() const { return true; }
};

}  // namespace tailrace::source
