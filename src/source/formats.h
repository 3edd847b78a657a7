#pragma once

#include <memory>
#include <string>

#include "source/file_reader.h"

/// The formats that Tailrace reads, and how each is recognised.
namespace tailrace::source {

bool begins_with(const InputFile& file, std::string_view start);

/// A reader for the format that the file's first bytes tell. Null if they are too few to tell yet;
/// `is_whole` says that no more will come. Fails, saying what the file is instead, if it has none.
Result<std::unique_ptr<FileReader>> open_reader(const FileReader::Setup& setup, bool is_whole);

/// Whether a file that was found in a folder is one to read, by its name or by its first bytes.
/// Text is not: a log counts only when it is named.
bool looks_like_recording(const std::string& path);

}  // namespace tailrace::source
