#pragma once

#include <memory>

#include "source/file_reader.h"

namespace tailrace::source::rrd {

/// A reader for a file that begins with rrd::magic. Fails, naming the version, if it is too old.
Result<std::unique_ptr<FileReader>> open_file(const FileReader::Setup& setup);

}  // namespace tailrace::source::rrd
