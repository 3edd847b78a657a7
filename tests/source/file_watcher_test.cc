#include "source/file_watcher.h"

#include <gtest/gtest.h>

#include <fstream>
#include <future>

#include "support/temporary_folder.h"

namespace tailrace::source {
namespace {

TEST(FileWatcher, SleepsUntilAWriteOrAStop) {
  const test::TemporaryFolder folder;
  std::ofstream file(folder / "a");
  FileWatcher watcher;
  watcher.watch(folder / "a");
  ASSERT_FALSE(watcher.is_polling());

  std::stop_source stop;
  const auto wait = [&] { watcher.wait(stop.get_token(), {}, {}); };
  for (const auto& wake : std::initializer_list<std::function<void()>>{
           [&] { file << 'x' << std::flush; }, [&] { stop.request_stop(); }}) {
    auto waiting = std::async(std::launch::async, wait);
    EXPECT_EQ(waiting.wait_for(3 * FileWatcher::poll_interval), std::future_status::timeout);
    wake();
    waiting.get();
  }
}

TEST(FileWatcher, PollsWhatItCannotWatch) {
  const test::TemporaryFolder folder;
  FileWatcher watcher;
  watcher.watch(folder / "missing");
  EXPECT_TRUE(watcher.is_polling());
  EXPECT_TRUE(watcher.wait({}, {}, {}).is_anything);
}

}  // namespace
}  // namespace tailrace::source
