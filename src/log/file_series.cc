#include "log/file_series.h"

#include <algorithm>
#include <set>

#include "base/durable.h"
#include "base/errors.h"
#include "base/utf8.h"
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

/// The recording's id, if the file's first metadata says that one of that name gave it its present
/// name. An error only if the system kept it from being read.
Result<std::optional<std::string>> recording_of(const fs::path& path,
                                                std::string_view recording_name) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) return os_error("cannot examine", path, error);
  if (!fs::is_regular_file(status)) return std::nullopt;
  const auto file = open_input(path);
  if (is_lack_of_descriptors(file.status())) return file.status();
  if (!file.ok()) return std::nullopt;
  TR_ASSIGN(const std::optional<mcap::Opening> opening, mcap::read_opening(**file));
  if (!opening || opening->recording.name != recording_name ||
      opening->series_file != path.filename())
    return std::nullopt;
  return opening->recording.id;
}

}  // namespace

FileSeries::FileSeries(fs::path folder, std::string_view recording_name, FileCreator create,
                       SyncPolicy sync)
    : folder_(std::move(folder)),
      recording_name_(recording_name),
      prefix_(safe_name(recording_name) + "-"),
      create_(std::move(create)),
      sync_(sync) {}

Result<FileSeries::Listing> FileSeries::list() const {
  Listing found;
  std::error_code error;
  // A folder that may not be listed still cannot have a file replaced.
  for (fs::directory_iterator at(folder_, fs::directory_options::skip_permission_denied, error),
       end;
       at != end; at.increment(error)) {
    if (const auto number = number_in(at->path().filename().native(), prefix_)) {
      found[*number] = at->path();
    }
  }
  if (!error || error == std::errc::no_such_file_or_directory) return found;
  return os_error("cannot list", folder_, error);
}

Result<std::vector<fs::path>> FileSeries::find_earlier_runs() const {
  std::vector<std::pair<fs::path, std::string>> closed;  // With their recordings' ids.
  std::set<std::string> going_on;
  TR_ASSIGN(const Listing first, list());
  for (const auto& [number, path] : first) {
    TR_ASSIGN(const auto id, recording_of(path, recording_name_));
    if (!id) continue;
    closed.emplace_back(path, *id);
    TR_ASSIGN(const bool is_open, is_being_written(path));
    if (is_open) going_on.insert(*id);
  }
  // A recording that rotated meanwhile had no open file among those.
  TR_ASSIGN(const Listing second, list());
  for (const auto& [number, path] : second) {
    if (first.contains(number)) continue;
    TR_ASSIGN(const auto id, recording_of(path, recording_name_));
    if (id) going_on.insert(*id);
  }
  std::vector<fs::path> found;
  for (auto& [path, id] : closed) {
    if (!going_on.contains(id)) found.push_back(std::move(path));
  }
  return found;
}

/// Another writer may have used the next numbers, and deleted those files again.
Status FileSeries::skip_used_numbers() {
  constexpr size_t many_files = 200;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_listing_) return {};
  TR_ASSIGN(const Listing files, list());
  if (!files.empty()) last_number_ = std::max(last_number_, files.rbegin()->first);
  // So that fast rotation in a large folder does not spend its time on listing it.
  if (files.size() > many_files) next_listing_ = now + std::chrono::seconds(1);
  return {};
}

Result<CreatedFile> FileSeries::create_next() {
  TR_TRY(create_folders(folder_, sync_ == SyncPolicy::never ? SyncNames::no : SyncNames::yes));
  TR_TRY(skip_used_numbers());
  std::error_code error;
  for (uint64_t number = last_number_ + 1;; ++number) {
    const fs::path path =
        folder_ / concat(prefix_, zero_padded(concat(number), number_width), suffix);
    auto file = create_(path, IfExists::fail);
    if (file.ok()) {
      last_number_ = number;
      return CreatedFile{path, *std::move(file)};
    }
    // Otherwise another writer took that name.
    if (!fs::exists(fs::symlink_status(path, error))) return file.status();
  }
}

}  // namespace tailrace::detail
