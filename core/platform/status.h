// Passing errors up.
#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define KEYREEL_RETURN_IF_ERROR(expression)                                 \
  do {                                                                      \
    if (absl::Status keyreel_status = (expression); !keyreel_status.ok()) { \
      return keyreel_status;                                                \
    }                                                                       \
  } while (false)

#define KEYREEL_CONCAT_INNER(a, b) a##b
#define KEYREEL_CONCAT(a, b) KEYREEL_CONCAT_INNER(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define KEYREEL_ASSIGN_OR_RETURN_INNER(result, target, expression) \
  auto result = (expression);                                      \
  if (!result.ok()) return result.status();                        \
  target = std::move(result).value()
// NOLINTEND(bugprone-macro-parentheses)

#define KEYREEL_ASSIGN_OR_RETURN(target, expression) \
  KEYREEL_ASSIGN_OR_RETURN_INNER(KEYREEL_CONCAT(keyreel_result_, __LINE__), target, expression)

namespace keyreel {

// An error in what the caller supplied.
template <typename... Pieces>
absl::Status Invalid(const Pieces&... pieces) {
  return absl::InvalidArgumentError(absl::StrCat(pieces...));
}

// Names the thing that an error is about: "thing: cause". Leaves success alone.
inline absl::Status About(absl::string_view thing, const absl::Status& status) {
  return status.ok() ? status : absl::Status(status.code(), absl::StrCat(thing, ": ", status.message()));
}

template <typename T>
absl::StatusOr<T> About(absl::string_view thing, absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return About(thing, result.status());
}

}  // namespace keyreel
