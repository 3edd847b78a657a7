#include "tailrace/global.h"

#include <atomic>
#include <cerrno>

namespace tailrace {
namespace {

/// Never destroyed, since another thread may still be using one that was replaced.
struct DefaultRecording {
  Recording recording;
  DefaultRecording* replaced = nullptr;
};

constinit std::atomic<DefaultRecording*> current = nullptr;

}  // namespace

Recording& init(std::string_view name, RecordingOptions options) {
  auto* made = new DefaultRecording{Recording(name, std::move(options))};
  made->replaced = current.exchange(made);
  // Its errors have gone to its on_error.
  if (made->replaced != nullptr) std::ignore = made->replaced->recording.close();
  return made->recording;
}

Recording& recording() {
  DefaultRecording* known = current;
  if (known != nullptr) return known->recording;
  std::unique_ptr<DefaultRecording> made(
      new DefaultRecording{Recording(program_invocation_short_name)});
  return current.compare_exchange_strong(known, made.get()) ? made.release()->recording
                                                            : known->recording;
}

}  // namespace tailrace
