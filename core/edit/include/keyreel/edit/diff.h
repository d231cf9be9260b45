// What changed between two assets. Arguments must be valid. docs/reference/diff-and-merge.md has the rules.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/statusor.h"
#include "keyreel/model/bundle.h"
#include "keyreel/v1/diff.pb.h"

namespace keyreel {

// Two motions are the same while each joint's local transform is this close: enough to cover an exporter's rounding.
inline constexpr double kSameCentimetres = 0.02;
inline constexpr double kSameDegrees = 0.02;
// Of a scale, or of a curve's value or 1, whichever is more.
inline constexpr double kSameFraction = 2e-4;

// How `after` differs from `before`. Joints are matched by name, and compared by their local motion, not their keys.
// Gives FAILED_PRECONDITION for a compressed clip.
absl::StatusOr<v1::Difference> Diff(const Bundle& before, const Bundle& after);

// Gives `clip` each track and curve of `previous` that plays the same as its own, and the length and events' times if
// those differ only by rounding. Both are on `skeleton`. Returns how many tracks and curves that changed.
size_t KeepCloseTracks(const Clip& previous, const Skeleton& skeleton, Clip& clip);

// Such as "0.3-1.25 s, 2 s". After a few it counts the rest.
std::string FormatRanges(const google::protobuf::RepeatedPtrField<v1::TimeRange>& ranges);

}  // namespace keyreel
