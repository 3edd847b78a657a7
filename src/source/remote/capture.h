#pragma once

#include <memory>
#include <stop_token>

#include "base/file.h"
#include "base/problems.h"
#include "live/client/address.h"
#include "source/reader_options.h"

namespace tailrace::source {

/// For a server among sources that are not followed: a nameless MCAP file of what it retains, and
/// of what it sends within ReaderOptions::listen.
Result<std::shared_ptr<const InputFile>> capture(const live::Address& address,
                                                 const ReaderOptions& options,
                                                 const std::shared_ptr<Problems>& problems,
                                                 const std::stop_token& stop);

}  // namespace tailrace::source
