#pragma once

#include <system_error>

#include "base/text.h"
#include "tailrace/status.h"

namespace tailrace {

// Each joins its parts into the error's message, as concat() does.

Status invalid_argument(const auto&... parts) {
  return {StatusCode::invalid_argument, concat(parts...)};
}
Status not_found(const auto&... parts) { return {StatusCode::not_found, concat(parts...)}; }
Status unsupported(const auto&... parts) { return {StatusCode::unsupported, concat(parts...)}; }
Status damaged(const auto&... parts) { return {StatusCode::damaged, concat(parts...)}; }
Status cancelled(const auto&... parts) { return {StatusCode::cancelled, concat(parts...)}; }

/// Such as: no topic is named "imu"; the nearest are "/imu", "/imu/raw".
Status unknown_name(std::string_view kind, std::string_view name, std::vector<std::string> known);

/// The error that `errno` holds now, as "<action> <path>: <reason>".
Status os_error(std::string_view action, std::string_view path);
/// Likewise, for the errors of std::filesystem.
Status os_error(std::string_view action, const std::string& path, std::error_code error);

/// Whether an error of os_error() is the process's or the system's, and says nothing of the file.
bool is_lack_of_descriptors(const Status& error);

/// `error` with "<context>: " before its message.
inline Status within(std::string_view context, const Status& error) {
  return {error.code(), concat(context, ": ", error.message())};
}

}  // namespace tailrace

/// Returns from the calling function if the Status is an error.
#define TR_TRY(...)                                                                      \
  do {                                                                                   \
    if (::tailrace::Status tr_status = (__VA_ARGS__); !tr_status.ok()) return tr_status; \
  } while (false)

/// Moves the Result's value into `target`, which may be a declaration, or returns its error.
#define TR_ASSIGN(target, ...) TR_ASSIGN_AS(TR_JOIN(tr_result_, __LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot stand in parentheses.
#define TR_ASSIGN_AS(result, target, ...)   \
  auto result = (__VA_ARGS__);              \
  if (!result.ok()) return result.status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define TR_JOIN(a, b) TR_JOIN_EXPANDED(a, b)
#define TR_JOIN_EXPANDED(a, b) a##b
