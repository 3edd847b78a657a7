#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "log/harness.h"

namespace {
bool is_forked_child = false;
}

// A child has lost its parent's other threads, and LeakSanitizer takes their memory for leaks.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __lsan_is_turned_off() { return is_forked_child ? 1 : 0; }

namespace tailrace::test {
namespace {

/// Runs `body` in a child that then exits as a program does, and returns its wait status.
int in_child(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    is_forked_child = true;
    body();
    std::exit(testing::Test::HasFailure() ? 1 : 0);  // NOLINT(concurrency-mt-unsafe)
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

struct LogsWhenDestroyed {
  ~LogsWhenDestroyed() { log("/a", text); }  // NOLINT(bugprone-exception-escape)
  const char* text;
};

class ProcessTest : public SdkTest {
 protected:
  Texts stored() const { return data_of(read_file(path).messages); }
};

TEST_F(ProcessTest, ExitClosesTheFileAfterAllDestructorsHaveLogged) {
  EXPECT_EQ(in_child([&] {
              static const LogsWhenDestroyed before_the_recording{"static"};
              init("test");
              ASSERT_TRUE(ok(save(path)));
              std::jthread([] { thread_local const LogsWhenDestroyed local{"thread"}; }).join();
              log("/a", "main");
            }),
            0);
  EXPECT_TRUE(read_file(path).is_finished);
  EXPECT_EQ(stored(), (Texts{"thread", "main", "static"}));
}

TEST_F(ProcessTest, ExitWhileAThreadLogsLeavesAWholeFile) {
  EXPECT_EQ(in_child([&] {
              init("test", {.ring_bytes = 4096});
              ASSERT_TRUE(ok(save(path)));
              static std::atomic<int> count = 0;
              std::thread([] {
                while (true) log("/a", concat(count++));
              }).detach();
              wait_until([] { return count > 1000; });
            }),
            0);
  EXPECT_TRUE(read_file(path).is_finished);
  const Texts rows = data_of(read_file(path).messages, "/a");
  ASSERT_GE(rows.size(), 1000);
  EXPECT_EQ(rows.back(), concat(rows.size() - 1));
}

TEST_F(ProcessTest, ExitClosesASinkBeforeTheStaticsThatItUses) {
  EXPECT_EQ(in_child([&] {
              struct Witness {
                ~Witness() { _exit(sink->is_closed && sink->messages.size() == 1 ? 0 : 1); }
                std::shared_ptr<MemorySink> sink = std::make_shared<MemorySink>();
              };
              init("test");
              static const Witness witness;
              ASSERT_TRUE(ok(recording().add_sink(witness.sink)));
              log("/a", "1");
            }),
            0);
}

TEST_F(ProcessTest, WhatTheTimerFlushedSurvivesAKill) {
  const int status = in_child([&] {
    Recording recording("test");
    ASSERT_TRUE(ok(recording.save(path)));
    for (int n = 0; n < 5; ++n) recording.log("/a", concat(n));
    wait_until([&] { return stored().size() == 5; });
    raise(SIGKILL);
  });
  EXPECT_EQ(WTERMSIG(status), SIGKILL);
  EXPECT_FALSE(read_file(path).is_finished);
  EXPECT_EQ(stored().size(), 5);
}

TEST_F(ProcessTest, AForkedChildLeavesItsParentsFileAlone) {
  std::optional<Recording> held(std::in_place, "test", RecordingOptions{.ring_bytes = 4096});
  Recording& recording = *held;
  ASSERT_TRUE(ok(recording.save(path)));
  const Channel channel = *recording.channel("/a");
  channel.log("before");
  {
    const std::jthread busy([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) recording.log("/busy", "");
    });
    for (int i = 0; i < 5; ++i) {
      EXPECT_EQ(in_child([&] {
                  for (int n = 0; n < 500; ++n) channel.log("more than the ring holds");
                  recording.set_time("frame", 1);
                  recording.channel("/new")->log("child");
                  recording.log("/newer", "child", {.is_static = true});
                  EXPECT_EQ(recording.dropped(), 502);
                  EXPECT_THAT(recording.flush().message(), testing::HasSubstr("forked child"));
                  held.reset();
                }),
                0);
    }
  }
  channel.log("after");
  ASSERT_TRUE(ok(recording.close()));
  EXPECT_EQ(data_of(read_file(path).messages, "/a"), (Texts{"before", "after"}));
}

TEST_F(ProcessTest, AForkedChildRecordsOnItsOwn) {
  init("parent");
  EXPECT_EQ(in_child([&] {
              init("child");
              ASSERT_TRUE(ok(save(path)));
              log("/a", "child");
            }),
            0);
  EXPECT_TRUE(read_file(path).is_finished);
  EXPECT_EQ(stored(), Texts{"child"});
}

}  // namespace
}  // namespace tailrace::test
