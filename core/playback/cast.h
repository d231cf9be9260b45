// Building the parts that play a bundle.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "core/model/dependency_rules.h"
#include "core/playback/clip_sequence.h"
#include "core/playback/montage_node.h"
#include "core/playback/node.h"
#include "core/playback/pose_node.h"
#include "core/playback/segment_track.h"

namespace keyreel::playback {

// What it builds needs only the stage. Call Stage::FitFrames before playing any of it.
class Cast {
 public:
  // `bundle` is valid, complete and no child montage, and outlives the cast. A shot is as CharacterOf gives it.
  Cast(const Bundle& bundle, Stage& stage);

  // For the bundle itself. `slot` is the one that a montage shows, or empty for its first.
  absl::StatusOr<std::unique_ptr<Node>> NewNode(const std::string& slot);
  absl::StatusOr<std::unique_ptr<MontageNode>> NewMontage(const std::string& slot);
  // Null unless the bundle has its preview pose asset, whole.
  absl::StatusOr<std::unique_ptr<PoseNode>> NewPreview();

 private:
  using Segments = google::protobuf::RepeatedPtrField<v1::Segment>;

  const Dependency& Find(const v1::Reference& reference) const { return *bundle_.dependencies.at(reference.digest()); }
  absl::StatusOr<std::unique_ptr<Node>> NodeFor(const Dependency& asset);
  absl::StatusOr<std::shared_ptr<StagedClip>> Staged(const Dependency& clip);
  absl::StatusOr<std::unique_ptr<Sequence>> SequenceFor(const Dependency& asset);
  absl::StatusOr<std::vector<TrackSegment>> SegmentsFor(const Segments& segments);
  absl::StatusOr<std::unique_ptr<Node>> BlendSpaceFor(const v1::Composition& asset);
  absl::StatusOr<std::unique_ptr<PoseNode>> PosesFor(const v1::Composition& asset);
  absl::StatusOr<std::unique_ptr<Node>> GraphFor(const CompositionPtr& asset);

  const Bundle& bundle_;
  Stage& stage_;
  Dependency own_;
  Survey survey_;
  absl::flat_hash_map<const Dependency*, std::shared_ptr<StagedClip>> clips_;
};

}  // namespace keyreel::playback
