#include "server/library/plain_upload.h"

#include <algorithm>

#include "core/edit/keyframe_messages.h"
#include "core/model/clip_rules.h"
#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/message_rules.h"
#include "core/model/messages.h"
#include "core/model/settings_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

// Keyframes are held in memory until the last has arrived.
constexpr uint64_t kMaxKeyframeBytes = uint64_t{64} << 20;
constexpr uint64_t kMaxUploadedPoses = 750000;

uint64_t CountPoses(const google::protobuf::RepeatedPtrField<v1::Pose>& poses) {
  uint64_t count = poses.size();
  for (const v1::Pose& pose : poses) count += CountPoses(pose.children());
  return count;
}

template <typename T, typename Key>
void SortBy(google::protobuf::RepeatedPtrField<T>& items, Key key) {
  std::stable_sort(items.pointer_begin(), items.pointer_end(),
                   [&](const T* a, const T* b) { return key(*a) < key(*b); });
}

}  // namespace

absl::Status PlainUpload::Add(v1::UploadRequest request) {
  if (ended_) return Invalid("a message followed the upload's last. Set `more` on every message but the last.");
  if (destination_ && request.has_destination()) return Invalid("only an upload's first message has a destination.");
  if (!destination_) destination_ = request.destination();
  ended_ = !request.more();
  KEYREEL_RETURN_IF_ERROR(library_.CheckDestination(*destination_, *spool_));
  v1::Content& content = *request.mutable_content();
  if (content.has_mesh()) KEYREEL_RETURN_IF_ERROR(AddMesh(*content.mutable_mesh()));
  if (content.has_clip()) KEYREEL_RETURN_IF_ERROR(AddClip(*content.mutable_clip()));
  KEYREEL_RETURN_IF_ERROR(ValidateMessage(request));
  if (content.has_skeleton()) manifest_.mutable_skeleton()->mutable_skeleton()->MergeFrom(content.skeleton());
  if (!content.compressed().empty())
    return Invalid("only source keys are uploaded. Give tracks, not a compressed clip.");
  if (content.has_composition()) {
    if (manifest_.has_composition()) return Invalid("the upload has two compositions. Send it whole, in one message.");
    *manifest_.mutable_composition()->mutable_composition() = content.composition();
  }
  for (const v1::Keyframe& keyframe : content.keyframes()) {
    keyframe_bytes_ += keyframe.ByteSizeLong() + sizeof(Keyframe);
    KEYREEL_RETURN_IF_ERROR(CheckSize(keyframe_bytes_, kMaxKeyframeBytes, "the list of Keyframes"));
    poses_ += CountPoses(keyframe.poses()) + keyframe.numbers_size() + keyframe.markers_size();
    if (poses_ > kMaxUploadedPoses)
      return Invalid("the Keyframes hold over ", kMaxUploadedPoses, " Poses. Send so long a clip as tracks.");
    keyframes_.push_back(FromMessage(keyframe));
  }
  // By now only outlines are left in the message.
  content.clear_keyframes();
  outline_bytes_ += content.ByteSizeLong();
  return CheckSize(outline_bytes_, kMaxUploadManifestBytes, "the text, events and keyframe list");
}

absl::Status PlainUpload::AddMesh(v1::Mesh& piece) {
  v1::MeshManifest& mesh = *manifest_.mutable_mesh();
  KEYREEL_RETURN_IF_ERROR(
      CheckCount(std::max(mesh.geometries_size() + piece.parts_size(), mesh.images_size() + piece.images_size()),
                 kMaxMeshItems, "parts or images"));
  for (v1::MeshPart& part : *piece.mutable_parts()) {
    KEYREEL_RETURN_IF_ERROR(About("mesh part " + Quoted(part.name()), Validate(part.geometry())));
    KEYREEL_ASSIGN_OR_RETURN(*mesh.add_geometries()->mutable_digest(),
                             spool_->Add(GeometryPtr(part.release_geometry())));
  }
  for (v1::Image& image : *piece.mutable_images()) {
    if (image.data().empty()) return Invalid("image ", Quoted(image.name()), " is empty. Replace or remove it.");
    KEYREEL_ASSIGN_OR_RETURN(*mesh.add_images()->mutable_digest(), spool_->Add(ImagePtr(image.release_data())));
  }
  mesh.mutable_outline()->MergeFrom(piece);
  return absl::OkStatus();
}

absl::Status PlainUpload::AddClip(v1::Clip& piece) {
  v1::ClipManifest& clip = *manifest_.mutable_clip();
  google::protobuf::RepeatedPtrField<v1::Track> tracks;
  google::protobuf::RepeatedPtrField<v1::Curve> curves;
  tracks.Swap(piece.mutable_tracks());
  curves.Swap(piece.mutable_curves());
  KEYREEL_RETURN_IF_ERROR(CheckCount(clip.tracks_size() + tracks.size(), 3 * kMaxJoints, "tracks"));
  KEYREEL_RETURN_IF_ERROR(CheckCount(clip.curves_size() + curves.size(), kMaxCurves, "curves"));
  if (piece.has_frame_rate() && clip.tracks_size() + clip.curves_size() > 0) {
    return Invalid("the clip's frame rate came after some of its keys. Send it in the first message.");
  }
  clip.mutable_outline()->MergeFrom(piece);
  for (const v1::Track& track : tracks) {
    KEYREEL_RETURN_IF_ERROR(ValidateLabel("track's joint", track.joint()));
    v1::TrackRef& added = *clip.add_tracks();
    added.set_joint(track.joint());
    added.set_channel(track.channel());
    added.set_layer(track.layer());
    KEYREEL_RETURN_IF_ERROR(
        About(Describe({track.joint(), track.channel()}),
              AddKeys(track.keys(), WidthOf(track.channel()), track.layer().empty(), *added.mutable_blob())));
    KEYREEL_RETURN_IF_ERROR(ValidateMessage(track));
  }
  for (const v1::Curve& curve : curves) {
    KEYREEL_RETURN_IF_ERROR(ValidateLabel("curve", curve.name()));
    v1::CurveRef& added = *clip.add_curves();
    added.set_name(curve.name());
    added.set_kind(curve.kind());
    KEYREEL_RETURN_IF_ERROR(
        About("curve " + Quoted(curve.name()), AddKeys(curve.keys(), kCurveWidth, true, *added.mutable_blob())));
    KEYREEL_RETURN_IF_ERROR(ValidateMessage(curve));
  }
  return absl::OkStatus();
}

absl::Status PlainUpload::AddKeys(const v1::Keys& keys, int width, bool sets_length, v1::BlobRef& blob) {
  KEYREEL_ASSIGN_OR_RETURN(const TrackPtr track, FromMessage(keys, width, FrameRateOf(manifest_.clip().outline())));
  if (sets_length) last_key_time_ = std::max(last_key_time_, track->times().back());
  KEYREEL_ASSIGN_OR_RETURN(*blob.mutable_digest(), spool_->Add(track));
  return absl::OkStatus();
}

absl::Status PlainUpload::BuildFromKeyframes(std::vector<std::string>& warnings) {
  const v1::Clip given = manifest_.clip().outline();
  if (manifest_.clip().tracks_size() + manifest_.clip().curves_size() + given.events_size() + given.keyframes_size() >
      0) {
    return Invalid("the upload has Keyframes as well as tracks, curves or events. Give one form or the other.");
  }
  std::optional<Skeleton> rig;
  if (manifest_.has_skeleton()) {
    KEYREEL_ASSIGN_OR_RETURN(rig, FromMessage(manifest_.skeleton().skeleton()));
  }
  KEYREEL_ASSIGN_OR_RETURN(const Bundle bundle, FromKeyframes(keyframes_, rig ? &*rig : nullptr, &warnings));
  const Parcel parcel = Split(bundle);
  for (const auto& [digest, payload] : parcel.payloads) KEYREEL_RETURN_IF_ERROR(spool_->Add(payload).status());
  *manifest_.mutable_skeleton() = parcel.manifest.skeleton();
  *manifest_.mutable_clip() = parcel.manifest.clip();
  v1::Clip& outline = *manifest_.mutable_clip()->mutable_outline();
  if (given.has_frame_rate()) outline.clear_frame_rate();
  if (!given.name().empty()) outline.clear_name_is_provenance();
  outline.MergeFrom(given);
  return absl::OkStatus();
}

absl::Status PlainUpload::CompleteClip() {
  KEYREEL_ASSIGN_OR_RETURN(const Skeleton skeleton, FromMessage(manifest_.skeleton().skeleton()));
  v1::ClipManifest& clip = *manifest_.mutable_clip();
  SortTracks(clip);
  SortBy(*clip.mutable_curves(), [](const v1::CurveRef& it) { return absl::string_view(it.name()); });
  SortBy(*clip.mutable_outline()->mutable_events(), [](const v1::Event& it) { return it.time(); });
  Clip outline = FromOutline(clip.outline());
  std::sort(outline.attributes.begin(), outline.attributes.end(), ComesBefore);
  if (!clip.outline().has_length()) outline.length = std::max(last_key_time_, LastKeyTime(outline));
  *clip.mutable_outline() = ToOutline(outline);
  PinJoints(skeleton, clip);
  if (manifest_.has_mesh()) clip.set_mesh_digest(MeshDigest(manifest_.mesh()));
  return absl::OkStatus();
}

absl::Status PlainUpload::CompleteComposition() {
  v1::Composition& composition = *manifest_.mutable_composition()->mutable_composition();
  KEYREEL_RETURN_IF_ERROR(ValidateChoices(composition));
  SortBy(*composition.mutable_events(), [](const v1::Event& it) { return it.time(); });
  if (!manifest_.has_skeleton()) {
    KEYREEL_ASSIGN_OR_RETURN(v1::Skeleton used, library_.SkeletonFor(caller_, *destination_, manifest_));
    *manifest_.mutable_skeleton()->mutable_skeleton() = std::move(used);
  }
  KEYREEL_ASSIGN_OR_RETURN(const Skeleton skeleton, FromMessage(manifest_.skeleton().skeleton()));
  PinJoints(skeleton, *manifest_.mutable_composition());
  return absl::OkStatus();
}

absl::StatusOr<v1::Receipt> PlainUpload::Finish() {
  if (!ended_) return Invalid("the upload ended before its last message, or one was unreadable. Nothing was stored.");
  manifest_.set_format_version(kManifestVersion);
  std::vector<std::string> warnings;
  if (!keyframes_.empty()) KEYREEL_RETURN_IF_ERROR(BuildFromKeyframes(warnings));
  if (manifest_.has_clip()) KEYREEL_RETURN_IF_ERROR(CompleteClip());
  if (manifest_.has_composition()) KEYREEL_RETURN_IF_ERROR(CompleteComposition());
  KEYREEL_ASSIGN_OR_RETURN(v1::Receipt receipt, library_.Commit(caller_, *destination_, std::move(manifest_), *spool_));
  receipt.mutable_warnings()->Add(warnings.begin(), warnings.end());
  return receipt;
}

}  // namespace keyreel
