// libFuzzer's entry points. --target=NAME chooses a target; without it, the program lists them.

#include "target.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "support/temporary_folder.h"

namespace tailrace::fuzz {
namespace {

std::map<std::string_view, Parse>& targets() {
  static std::map<std::string_view, Parse> all;
  return all;
}

Parse chosen = nullptr;
size_t accepted = 0;

void choose(std::span<char*> arguments) {
  constexpr std::string_view flag = "--target=";
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(flag)) chosen = targets().at(argument.substr(flag.size()));
  }
  if (chosen == nullptr) {
    for (const auto& [name, parse] : targets()) std::puts(std::string(name).c_str());
    std::exit(0);  // NOLINT(concurrency-mt-unsafe): there is one thread
  }
  // NOLINTNEXTLINE(concurrency-mt-unsafe): likewise
  ::setenv("TMPDIR", own_folder().c_str(), /*replace=*/1);  // For scratch files.
  std::atexit([] { std::fprintf(stderr, "stat::accepted: %zu\n", accepted); });
}

}  // namespace

Target::Target(std::string_view name, Parse parse) noexcept { targets()[name] = parse; }

Parts::Parts(Bytes input) {
  for (size_t start = 0; start <= input.size();) {
    const size_t end = std::min(to_text(input).find(separator, start), input.size());
    const Bytes part = input.subspan(start, end - start);
    views_.emplace_back(copies_.emplace_back(part.begin(), part.end()));
    start = end + separator.size();
  }
}

std::string Parts::take() {
  return taken_ < views_.size() ? std::string(to_text(views_[taken_++])) : std::string();
}

void require(bool holds, std::string_view promise) {
  if (holds) return;
  std::fprintf(stderr, "SUMMARY: broken promise: %s\n", std::string(promise).c_str());
  std::abort();
}

void touch(Bytes bytes) {
  [[maybe_unused]] static thread_local volatile size_t sink = 0;
  sink = std::ranges::count(bytes, std::byte{0});
}

const std::string& own_folder() {
  static const test::TemporaryFolder folder;
  static const std::string path = folder / "";
  return path;
}

}  // namespace tailrace::fuzz

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter)
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  tailrace::fuzz::choose({*arguments, static_cast<size_t>(*count)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (tailrace::fuzz::chosen(std::as_bytes(std::span(data, size)))) ++tailrace::fuzz::accepted;
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
