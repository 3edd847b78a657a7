#include "log/file_series.h"

#include <algorithm>
#include <map>

#include "base/errors.h"
#include "log/journal/link.h"
#include "mcap/opening.h"

namespace tailrace::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view suffix = ".mcap";
constexpr size_t number_width = 6;
constexpr size_t max_name_length = 100;

/// What any file system and shell take as it is. It is neither hidden nor like an option.
std::string safe_name(std::string_view name) {
  std::string safe = valid_utf8(name.substr(0, max_name_length));
  for (char& c : safe) {
    const bool is_plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                          (c >= '0' && c <= '9') || static_cast<unsigned char>(c) >= 0x80;
    if (!is_plain && (&c == safe.data() || (c != '-' && c != '.'))) c = '_';
  }
  return safe.empty() ? "recording" : safe;
}

std::optional<uint64_t> number_in(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix) || !name.ends_with(suffix)) return std::nullopt;
  const std::string_view digits =
      name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
  if (digits.size() < number_width) return std::nullopt;
  return parse_integer<uint32_t>(digits);
}

/// Whether the file's first metadata says that a recording of that name gave it its present name.
bool is_of_series(const fs::path& path, std::string_view recording_name) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  const auto file = open_input(path);
  if (!file.ok()) return false;
  const std::optional<mcap::Opening> opening = mcap::read_opening(**file);
  return opening && opening->recording.name == recording_name &&
         opening->series_file == path.filename();
}

Status failure(std::string_view action, const fs::path& path, const std::error_code& error) {
  return {StatusCode::io_error, concat(action, " ", path.native(), ": ", error.message())};
}

}  // namespace

FileSeries::FileSeries(fs::path folder, std::string_view recording_name, FileCreator create)
    : folder_(std::move(folder)),
      recording_name_(recording_name),
      prefix_(safe_name(recording_name) + "-"),
      create_(std::move(create)) {
  std::map<uint64_t, fs::path> found;
  std::error_code error;  // A folder that cannot be listed still cannot have a file replaced.
  for (fs::directory_iterator at(folder_, error), end; at != end; at.increment(error)) {
    if (const auto number = number_in(at->path().filename().native(), prefix_)) {
      found[*number] = at->path();
    }
  }
  for (auto& [number, path] : found) {
    earlier_files_.push_back(std::move(path));
    last_number_ = number;
  }
}

std::vector<fs::path> FileSeries::find_earlier_runs() const {
  std::vector<fs::path> found;
  std::ranges::copy_if(earlier_files_, std::back_inserter(found), [&](const fs::path& path) {
    return is_of_series(path, recording_name_) && !is_being_written(path);
  });
  return found;
}

Result<CreatedFile> FileSeries::create_next() {
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) return failure("cannot create the folder", folder_, error);
  for (uint64_t number = last_number_ + 1;; ++number) {
    std::string digits = concat(number);
    digits.insert(0, number_width - std::min(number_width, digits.size()), '0');
    const fs::path path = folder_ / concat(prefix_, digits, suffix);
    auto file = create_(path, IfExists::fail);
    if (file.ok()) {
      last_number_ = number;
      return CreatedFile{path, *std::move(file)};
    }
    // Otherwise another writer took that name.
    if (!fs::exists(fs::symlink_status(path, error))) return file.status();
  }
}

Pruner::Pruner(const FileOptions& options, uint64_t open_file_bytes)
    : has_caps_(options.keep || options.keep_bytes),
      max_files_(options.keep.value_or(SIZE_MAX) - 1),
      max_bytes_(options.keep_bytes.value_or(UINT64_MAX) - open_file_bytes) {}

void Pruner::add(const fs::path& closed_file) {
  std::error_code error;
  const uint64_t size = fs::file_size(closed_file, error);
  if (error) return;  // Someone has taken it away.
  files_.emplace_back(closed_file, size);
  bytes_ += size;
}

Status Pruner::prune() {
  Status status;
  for (; files_.size() > max_files_ || bytes_ > max_bytes_; files_.pop_front()) {
    const auto& [path, size] = files_.front();
    std::error_code error;
    const std::optional<journal::Link> link = journal::Link::of(path);
    if (fs::remove(path, error) && link) link->discard();
    if (error) status = failure("cannot delete", path, error);
    bytes_ -= size;
  }
  return status;
}

}  // namespace tailrace::detail
