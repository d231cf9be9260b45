// Assertions about absl::Status.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/status/statusor.h"

namespace keyreel {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Gives the value, or ends the test with the error.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

// Matches an error with this code whose message contains `text`.
inline auto IsError(absl::StatusCode code, const std::string& text) {
  return testing::AllOf(testing::Property("code", &absl::Status::code, code),
                        testing::Property("text", &absl::Status::message,
                                          testing::ResultOf([](absl::string_view it) { return std::string(it); },
                                                            testing::HasSubstr(text))));
}

}  // namespace keyreel

#define EXPECT_OK(result) EXPECT_EQ(::keyreel::StatusOf(result), absl::OkStatus())
#define EXPECT_ERROR(result, code, text) \
  EXPECT_THAT(::keyreel::StatusOf(result), ::keyreel::IsError(absl::StatusCode::code, text))
