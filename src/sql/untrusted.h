#pragma once

#include <string>

#include "tailrace/status.h"

namespace tailrace::sql {

/// Fails unless the SQL only selects, from the topics or from values of its own. It takes the JSON
/// of Database::parse(), since some of DuckDB's functions act as soon as they are bound.
///
/// The database's own settings keep files, the network and extensions away. This is for what they
/// leave open: reading the settings, and changing them through functions such as enable_logging().
Status check_untrusted(const std::string& json);

}  // namespace tailrace::sql
