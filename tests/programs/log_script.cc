// Makes the SDK calls that standard input lists, one on each line, for tests of what reads them.
// support/script.py writes the lines.

#include <iostream>
#include <sstream>

#include "base/errors.h"
#include "tailrace/recording.h"

namespace tailrace {
namespace {

/// Stands for an empty word.
constexpr std::string_view nothing = "-";

class Words {
 public:
  explicit Words(const std::string& line) : in_(line) {}

  std::string text() {
    std::string word;
    in_ >> word;
    return word == nothing ? "" : word;
  }
  std::optional<int64_t> number() { return parse_integer<int64_t>(text()); }
  bool flag() { return number() == 1; }

 private:
  std::istringstream in_;
};

std::optional<std::chrono::nanoseconds> to_duration(std::optional<int64_t> nanos) {
  if (!nanos) return std::nullopt;
  return std::chrono::nanoseconds(*nanos);
}

Status save(Recording& recording, Words& words) {
  const std::string path = words.text();
  return recording.save(path, {.sync = SyncPolicy::never, .rotate_size = words.number()}).status();
}

Status declare(Recording& recording, Words& words) {
  const std::string topic = words.text();
  return recording
      .channel(topic, {.latch = static_cast<uint32_t>(words.number().value_or(0)),
                       .video = words.flag(),
                       .max_age = to_duration(words.number()),
                       .repeat_every = to_duration(words.number())})
      .status();
}

Status log(Recording& recording, Words& words) {
  const std::string topic = words.text();
  const std::string json = words.text();
  const std::string key = words.text();
  const std::string field = words.text();
  const LogOptions options{.time_ns = words.number(),
                           .is_static = words.flag(),
                           .key = key,
                           .is_keyframe = words.flag()};
  return field.empty() ? recording.log(topic, json, options)
                       : recording.update(topic, json, {field}, options);
}

Status call(Recording& recording, Words words) {
  const std::string verb = words.text();
  if (verb == "save") return save(recording, words);
  if (verb == "channel") return declare(recording, words);
  if (verb == "log") return log(recording, words);
  if (verb == "flush") return recording.flush();
  const std::string name = words.text();
  if (verb == "clear") return recording.clear(name, {words.flag(), words.flag(), words.number()});
  if (verb == "set_time") return recording.set_time(name, words.number().value_or(0));
  if (verb == "attach") return recording.attach({name, "text/plain", words.text()});
  if (verb == "metadata") return recording.add_metadata({name, {{"value", words.text()}}});
  return invalid_argument("no call is named ", verb);
}

Status run_script(const std::string& id) {
  Recording recording(
      "scripted",
      {.id = id, .labels = {{"robot", id}}, .flush_interval = std::chrono::milliseconds(5)});
  for (std::string line; std::getline(std::cin, line);) TR_TRY(call(recording, Words(line)));
  return recording.close();
}

}  // namespace
}  // namespace tailrace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const tailrace::Status status = tailrace::run_script(argc > 1 ? argv[1] : "");
  std::cerr << status.message();
  return status.ok() ? 0 : 1;
}
