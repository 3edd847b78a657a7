#pragma once

#include <string>

#include "sql/database.h"

namespace tailrace::sql {

/// Fails unless `sql` only selects, from the topics or from values of its own. It binds nothing,
/// since some of DuckDB's functions act as soon as they are bound.
///
/// The database's own settings keep files, the network and extensions away. This is for what they
/// leave open: reading the settings, and changing them through functions such as enable_logging().
Status check_untrusted(const Database& database, const std::string& sql);

}  // namespace tailrace::sql
