// Adding, moving and removing a clip's keys, tracks, curves, events and attributes.
//
// These rules hold for every edit in keyreel/edit. It takes a valid clip and gives another, or an error that names the
// cause. The two share each track that it did not change. Key layers, events, the keyframe list and the settings that
// name a frame or a joint are kept in step. Times are the clip's own seconds. A compressed clip gives
// FAILED_PRECONDITION. What is lost on the way gets a line in `warnings`, which may be null.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "keyreel/model/clip.h"

namespace keyreel {

// A joint's tracks, or a curve. With neither, everything that the clip or the layer has.
struct TrackChoice {
  std::string joint;
  // Unspecified means all three.
  v1::Channel channel = v1::CHANNEL_UNSPECIFIED;
  std::string curve;
  // A key layer, or empty for the clip's own tracks. A layer has no curves.
  std::string layer;
};

struct NewKey {
  double time = 0;
  // Empty takes the value that the track has there, or else the joint's rest, no offset, or 0.
  std::vector<float> value;
  // For the span after it. Unspecified keeps the easing that is there.
  v1::Easing easing = v1::EASING_UNSPECIFIED;
  // Slopes per second, for a cubic span. Empty keeps the slope that is there.
  std::vector<float> in_tangent;
  std::vector<float> out_tangent;
};

// Adds a key to a joint or a curve, or changes the one at that time. It makes the track if need be, and lengthens a
// clip that ends before it. A joint's value or tangent needs a channel.
absl::StatusOr<Clip> SetKey(const Clip& clip, const Skeleton& skeleton, const TrackChoice& choice, const NewKey& key);

// Moves the keys from `start` to `end`, both included, by `seconds`. One that lands on another replaces it, and one
// that passes the clip's end lengthens it. It is an error if there are none.
absl::StatusOr<Clip> MoveKeys(const Clip& clip, const Skeleton& skeleton, const TrackChoice& choice, double start,
                              double end, double seconds, std::vector<std::string>* warnings = nullptr);

// A track goes with its last key. It is an error if there are none from `start` to `end`.
absl::StatusOr<Clip> RemoveKeys(const Clip& clip, const Skeleton& skeleton, const TrackChoice& choice, double start,
                                double end);

// Adds or replaces one channel or one curve, and lengthens a clip that ends before its last key.
absl::StatusOr<Clip> SetTrack(const Clip& clip, const Skeleton& skeleton, const TrackChoice& choice, Keys keys);

// Gives a joint's tracks, with their values as they are, to another joint that lacks them; or renames a curve.
absl::StatusOr<Clip> MoveTracks(const Clip& clip, const Skeleton& skeleton, const TrackChoice& choice,
                                const std::string& to);

absl::StatusOr<Clip> RemoveTracks(const Clip& clip, const Skeleton& skeleton, const TrackChoice& choice);

absl::StatusOr<Clip> SetCurveKind(Clip clip, const std::string& curve, v1::CurveKind kind);

// It comes after the other events at its time, and must lie within the clip.
absl::StatusOr<Clip> AddEvent(const Clip& clip, Event event);

// The places in Clip::events of those with this name, and at this time if one is given. It is an error if there are
// none.
absl::StatusOr<std::vector<size_t>> FindEvents(const Clip& clip, const std::string& name,
                                               std::optional<double> seconds = std::nullopt);

// Makes the event at that place in Clip::events start at `seconds`. It must stay within the clip.
absl::StatusOr<Clip> MoveEvent(const Clip& clip, size_t index, double seconds);

absl::StatusOr<Clip> RemoveEvents(const Clip& clip, absl::Span<const size_t> indices);

// Adds it, or replaces the joint's attribute of that name.
absl::StatusOr<Clip> SetAttribute(Clip clip, const Skeleton& skeleton, v1::JointAttribute attribute);
// To another joint, which must have none of that name.
absl::StatusOr<Clip> MoveAttribute(Clip clip, const Skeleton& skeleton, const std::string& joint,
                                   const std::string& name, const std::string& to);
absl::StatusOr<Clip> RemoveAttribute(Clip clip, const Skeleton& skeleton, const std::string& joint,
                                     const std::string& name);

}  // namespace keyreel
