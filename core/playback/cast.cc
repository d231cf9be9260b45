#include "core/playback/cast.h"

#include <set>
#include <utility>

#include "core/model/messages.h"
#include "core/model/name_list.h"
#include "core/model/reference_walk.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "core/playback/blend_node.h"
#include "core/playback/fading_track.h"
#include "core/playback/graph_node.h"
#include "keyreel/model/settings.h"

namespace keyreel::playback {
namespace {

absl::StatusOr<size_t> FindSlot(const v1::Montage& montage, const std::string& name) {
  std::set<std::string> names;
  for (const v1::Slot& slot : montage.slots()) {
    if (name.empty() || slot.name() == name) return names.size();
    names.insert(slot.name());
  }
  return absl::NotFoundError(absl::StrCat(
      "there is no slot named ", Quoted(name), ". ",
      names.empty() ? "Only a montage has slots, and a shot characters." : "It has " + ListNames(names) + "."));
}

}  // namespace

Cast::Cast(const Bundle& bundle, Stage& stage)
    : bundle_(bundle),
      stage_(stage),
      own_{.skeleton = std::make_shared<const Skeleton>(bundle.skeleton),
           .clip = bundle.composition ? std::nullopt : std::optional(bundle.clip.value_or(Clip())),
           .composition = bundle.composition},
      survey_(bundle.dependencies) {}

absl::StatusOr<std::shared_ptr<StagedClip>> Cast::Staged(const Dependency& clip) {
  std::shared_ptr<StagedClip>& staged = clips_[&clip];
  if (staged) return staged;
  const v1::ClipSettings& settings = clip.clip->settings;
  const Dependency* base = settings.has_ref_pose_seq() ? &Find(settings.ref_pose_seq()) : nullptr;
  absl::StatusOr<std::shared_ptr<StagedClip>> made = StageClip(*clip.skeleton, *clip.clip, base, stage_);
  if (!made.ok()) return clip.name.empty() ? made.status() : About(Printable(clip.name), made.status());
  return staged = *std::move(made);
}

absl::StatusOr<std::vector<TrackSegment>> Cast::SegmentsFor(const Segments& segments) {
  std::vector<TrackSegment> track;
  for (const v1::Segment& segment : segments) {
    KEYREEL_ASSIGN_OR_RETURN(const Facts facts, survey_.Of(segment.clip()));
    KEYREEL_ASSIGN_OR_RETURN(std::unique_ptr<Sequence> sequence, SequenceFor(Find(segment.clip())));
    track.push_back({std::move(sequence), SpanOf(segment, facts), segment.loops(), segment.gap(), segment.crossfade()});
  }
  return track;
}

absl::StatusOr<std::unique_ptr<Sequence>> Cast::SequenceFor(const Dependency& asset) {
  if (asset.clip) {
    KEYREEL_ASSIGN_OR_RETURN(std::shared_ptr<StagedClip> staged, Staged(asset));
    return NewClipSequence(std::move(staged));
  }
  KEYREEL_ASSIGN_OR_RETURN(std::vector<TrackSegment> segments, SegmentsFor(asset.composition->composite().segments()));
  return NewSegmentTrack(std::move(segments), FromMessages(asset.composition->events()), stage_);
}

absl::StatusOr<std::unique_ptr<Node>> Cast::BlendSpaceFor(const v1::Composition& asset) {
  const v1::BlendSpace& space = asset.has_aim_offset() ? asset.aim_offset() : asset.blend_space();
  std::vector<std::unique_ptr<Sequence>> samples;
  for (const v1::BlendSample& sample : space.samples()) {
    Segments whole;
    *whole.Add()->mutable_clip() = sample.clip();
    whole[0].set_rate(sample.rate());
    KEYREEL_ASSIGN_OR_RETURN(std::vector<TrackSegment> track, SegmentsFor(whole));
    samples.push_back(track[0].span.rate == 1 ? std::move(track[0].sequence)
                                              : NewSegmentTrack(std::move(track), {}, stage_));
  }
  return std::make_unique<BlendNode>(asset.settings(), space, std::move(samples), stage_);
}

absl::StatusOr<std::unique_ptr<PoseNode>> Cast::PosesFor(const v1::Composition& asset) {
  std::vector<Frame*> frames;
  for (const v1::AssetPose& pose : asset.pose_asset().poses()) {
    frames.push_back(&stage_.NewFrame());
    if (!pose.has_clip()) continue;
    KEYREEL_ASSIGN_OR_RETURN(const std::unique_ptr<Sequence> clip, SequenceFor(Find(pose.clip())));
    clip->Evaluate({pose.time()}, Form::kAbsolute, *frames.back());
  }
  return std::make_unique<PoseNode>(asset.settings(), asset.pose_asset(), std::move(frames), stage_);
}

absl::StatusOr<std::unique_ptr<Node>> Cast::GraphFor(const CompositionPtr& asset) {
  std::vector<std::unique_ptr<Node>> players;
  for (const v1::Node& node : asset->blueprint().nodes()) {
    players.emplace_back();
    if (!node.has_player()) continue;
    KEYREEL_ASSIGN_OR_RETURN(players.back(), NodeFor(Find(node.player().asset())));
  }
  return std::make_unique<GraphNode>(asset, std::move(players), stage_);
}

absl::StatusOr<std::unique_ptr<Node>> Cast::NodeFor(const Dependency& asset) {
  if (asset.clip || asset.composition->has_composite()) {
    KEYREEL_ASSIGN_OR_RETURN(std::unique_ptr<Sequence> sequence, SequenceFor(asset));
    return std::make_unique<BlendNode>(asset.clip ? asset.clip->settings : asset.composition->settings(),
                                       std::move(sequence));
  }
  if (asset.composition->has_pose_asset()) return PosesFor(*asset.composition);
  return asset.composition->has_blueprint() ? GraphFor(asset.composition) : BlendSpaceFor(*asset.composition);
}

absl::StatusOr<std::unique_ptr<MontageNode>> Cast::NewMontage(const std::string& slot) {
  const v1::Montage& montage = own_.composition->montage();
  KEYREEL_ASSIGN_OR_RETURN(const size_t shown, FindSlot(montage, slot));
  std::vector<std::unique_ptr<Sequence>> slots;
  std::vector<double> starts;
  for (const v1::Slot& each : montage.slots()) {
    KEYREEL_ASSIGN_OR_RETURN(std::vector<TrackSegment> segments, SegmentsFor(each.segments()));
    if (slots.empty()) starts = SegmentStarts(segments);
    slots.push_back(NewSegmentTrack(std::move(segments), {}, stage_));
  }
  return std::make_unique<MontageNode>(own_.composition, std::move(slots), starts, shown);
}

absl::StatusOr<std::unique_ptr<Node>> Cast::NewNode(const std::string& slot) {
  if (own_.composition && own_.composition->has_montage()) return NewMontage(slot);
  if (own_.composition && own_.composition->has_shot()) {
    const v1::Shot& shot = own_.composition->shot();
    KEYREEL_ASSIGN_OR_RETURN(std::vector<TrackSegment> segments, SegmentsFor(shot.characters(0).segments()));
    return std::make_unique<BlendNode>(own_.composition->settings(),
                                       NewFadingTrack(std::move(segments), shot.min_length(), stage_));
  }
  if (!slot.empty()) return FindSlot({}, slot).status();
  return NodeFor(own_);
}

absl::StatusOr<std::unique_ptr<PoseNode>> Cast::NewPreview() {
  bool whole = SettingsOf(bundle_).has_preview_pose_asset();
  WalkDependencies(bundle_, true, [&](const v1::Reference&, const Dependency* found) { whole &= found != nullptr; });
  if (!whole) return nullptr;
  return PosesFor(*Find(SettingsOf(bundle_).preview_pose_asset()).composition);
}

}  // namespace keyreel::playback
