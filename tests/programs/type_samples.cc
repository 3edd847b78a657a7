// Shows the Python tests what the message types write and detect, as a JSON value a line.
//
//   type_samples                            each type's schema, and a payload
//   type_samples keyframes FORMAT FILE...   whether each file is a keyframe
//   type_samples timestamps FILE            when an MP4 file's frames are shown

#include "support/type_samples.h"

#include <fstream>
#include <iostream>
#include <sstream>

#include "base/json_writer.h"

namespace tailrace {
namespace {

constexpr int64_t log_time_ns = 5'000'000'006;

std::string read_file(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

Status print_samples() {
  test::for_each_sample([]<typename T>(std::string_view name, const T& message) {
    const Schema schema = Encoder<T>::schema();
    std::vector<std::byte> payload(Encoder<T>::size(message, log_time_ns));
    Encoder<T>::write(message, log_time_ns, payload);
    std::string line;
    JsonWriter(line)
        .begin_object()
        .member("name", name)
        .member("schema_name", schema.name)
        .member("schema", bytes_of(schema.data))
        .member("payload", bytes_of(payload))
        .end_object();
    std::cout << line << '\n';
  });
  return {};
}

Status print_keyframes(std::string_view format, std::span<const std::string> paths) {
  for (const std::string& path : paths) {
    const std::string data = read_file(path);
    const CompressedVideo frame = {.data = bytes_of(data), .format = format};
    if (Status status = Encoder<CompressedVideo>::check(frame); !status.ok()) return status;
    std::cout << std::boolalpha << Encoder<CompressedVideo>::is_keyframe(frame) << '\n';
  }
  return {};
}

Status print_timestamps(const std::string& path) {
  const std::string contents = read_file(path);
  const auto times = frame_timestamps_ns({bytes_of(contents)});
  if (!times.ok()) return times.status();
  for (const int64_t time : *times) std::cout << time << '\n';
  return {};
}

Status run(std::span<const std::string> words) {
  if (words.empty()) return print_samples();
  if (words[0] == "keyframes" && words.size() > 2) {
    return print_keyframes(words[1], words.subspan(2));
  }
  if (words[0] == "timestamps" && words.size() == 2) return print_timestamps(words[1]);
  return {StatusCode::invalid_argument, "unknown arguments"};
}

}  // namespace
}  // namespace tailrace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::vector<std::string> words(argv + 1, argv + argc);
  const tailrace::Status status = tailrace::run(words);
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
