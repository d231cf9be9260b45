// What every edit checks first and does last.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// Gives FAILED_PRECONDITION for a compressed clip.
absl::Status CheckEditable(const Clip& clip);

absl::Status CheckEditTime(double seconds);

// Refuses a time before the clip's start or after its end.
absl::Status CheckWithin(const Clip& clip, double seconds);

// With enough digits that the same key or event is found when it is typed back.
std::string ExactTime(double seconds);

// INVALID_ARGUMENT for a `thing` that is not among `known`, with the nearest name.
absl::Status NoSuchName(absl::string_view thing, absl::string_view name, const std::vector<std::string>& known);

absl::StatusOr<int> JointToEdit(const Skeleton& skeleton, const std::string& name);
absl::StatusOr<size_t> LayerToEdit(const Clip& clip, const std::string& name);

// Pins root_joint if it is in use and the edit changed which joint it defaults to, brings the keyframe list into step,
// and validates. `before` is the clip that was edited, on the same timeline.
absl::StatusOr<Clip> FinishEdit(const Clip& before, const Skeleton& skeleton, Clip clip);

// Only the first of those.
void KeepRootJoint(const Clip& before, const Skeleton& skeleton, Clip& clip);

inline void Warn(std::vector<std::string>* warnings, std::string warning) {
  if (warnings != nullptr) warnings->push_back(std::move(warning));
}

// Whether its joints hold each key until the next, whatever the easing.
inline bool HoldsKeys(const Clip& clip) { return clip.settings.interpolation() == v1::INTERPOLATION_STEP; }

}  // namespace keyreel
