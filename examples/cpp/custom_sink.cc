// Logs to the file given as the argument, and to a sink that prints. The sink joins late, and still
// learns the mode.

#include <tailrace/tailrace.h>

#include <iostream>

namespace {

class Printer final : public tailrace::Sink {
 public:
  tailrace::Status write(const tailrace::Message& message) override {
    const std::string_view text(reinterpret_cast<const char*>(message.data.data()),
                                message.data.size());
    std::cout << message.channel->topic << ' ' << text
              << (message.is_copy ? " (retained)\n" : "\n");
    return {};
  }
};

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  tailrace::Recording& recording = tailrace::init("rover");
  if (const auto file = tailrace::save(argc > 1 ? argv[1] : "run.mcap"); !file.ok()) {
    std::cerr << file.status().message() << '\n';
    return 1;
  }

  const tailrace::Channel mode = *tailrace::channel("/mode", {.latch = 1});
  mode.log(R"({"name": "manual"})");
  if (!recording.add_sink(std::make_shared<Printer>(), {.topics = {"/mode"}}).ok()) return 1;
  mode.log(R"({"name": "auto"})");
}  // The default recording is closed at exit.
