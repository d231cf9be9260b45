// The rules about what an asset refers to, and what follows from those references.
#pragma once

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "keyreel/model/asset.h"
#include "keyreel/v1/composition.pb.h"

namespace keyreel {

// What a user of a clip or composition needs to know of it. None of it depends on keys.
struct Facts {
  v1::AssetType type = v1::ASSET_TYPE_CLIP;
  // As LengthOf gives it.
  double length = 0;
  double rate_scale = 1;
  // A montage gives its first slot's.
  v1::AdditiveType additive = v1::ADDITIVE_TYPE_NONE;
  // Itself and all that it plays, with an asset counted each time that it is used.
  uint64_t parts = 1;
  int depth = 0;
};

// A segment with its clip's length and rate scale worked in.
struct SegmentSpan {
  // In the clip's own time. `start` is not after `end`.
  double start = 0;
  double end = 0;
  // The clip's seconds in one of the track's. Never 0: a rate scale of 0 counts as 1 here.
  double rate = 1;
  // On the track, with all its loops and without its gap.
  double length = 0;
};

SegmentSpan SpanOf(const v1::Segment& segment, const Facts& clip);

// Works out facts, and refuses a composition that misuses what it refers to. Each dependency is looked at once.
// Everything must be valid on its own, and `dependencies` must outlive it.
class Survey {
 public:
  explicit Survey(const Dependencies& dependencies) : dependencies_(dependencies) {}

  absl::StatusOr<Facts> Of(const v1::Reference& reference);
  absl::StatusOr<Facts> Of(const Clip& clip);
  absl::StatusOr<Facts> Of(const v1::Composition& composition);

 private:
  enum class Role : uint8_t;

  absl::StatusOr<Facts> Include(const v1::Reference& reference, Role role, Facts& user);
  absl::Status AddTrack(const google::protobuf::RepeatedPtrField<v1::Segment>& segments, bool first, Facts& facts);
  absl::Status AddCharacter(const v1::Character& character, Facts& facts);
  absl::Status AddChild(const v1::ChildMontage& child, Facts& facts);
  absl::Status AddSamples(const v1::BlendSpace& space, bool aim, Facts& facts);
  absl::Status AddPoses(const v1::PoseAsset& asset, Facts& facts);
  absl::StatusOr<v1::AdditiveType> AddPlayer(const v1::PlayerNode& player, Facts& facts);
  absl::Status AddGraph(const v1::Blueprint& blueprint, Facts& facts);

  const Dependencies& dependencies_;
  absl::flat_hash_map<std::string, Facts> known_;
  int open_ = 0;
};

absl::Status MissingDependency(const v1::Reference& reference);

// For a bundle whose parts are valid on their own: the joints of the dependencies that it has fit its skeleton, or in a
// shot their character's, and, if it has them all, it uses each as it may.
absl::Status ValidateUses(const Bundle& bundle);

// Refuses a reference to a temporary ID.
absl::Status CheckLasting(const v1::Reference& reference);

// Refuses to store `bundle` as the asset with this ID or name if it refers to a temporary ID, or needs a version of
// that same asset.
absl::Status CheckStorable(const Bundle& bundle, absl::string_view id_or_name);

// Points each row of a child montage at the version of its source that the parent plays. Leaves anything else alone.
void FollowParent(v1::Composition& composition, const Dependencies& dependencies);

}  // namespace keyreel
