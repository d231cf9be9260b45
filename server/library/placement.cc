#include "server/library/placement.h"

#include <map>

#include "core/edit/build.h"
#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/messages.h"
#include "core/platform/status.h"
#include "keyreel/edit/bind.h"
#include "server/library/access.h"
#include "server/library/dependencies.h"

namespace keyreel {
namespace {

absl::StatusOr<Rig> GetRig(const Visit& visit, Pin pin) {
  Rig rig;
  KEYREEL_ASSIGN_OR_RETURN(rig.row, GetUsed(visit, pin));
  KEYREEL_ASSIGN_OR_RETURN(rig.skeleton, GetSkeleton(visit.transaction, rig.row.pin()));
  return rig;
}

absl::StatusOr<std::optional<Rig>> KeepRig(const Visit& visit, const Skeleton& uploaded, Pin previous,
                                           bool needs_rest) {
  std::optional<Rig> fitting;
  for (const Pin pin : {previous, Pin{previous.asset, 0}}) {
    KEYREEL_ASSIGN_OR_RETURN(Rig rig, GetRig(visit, pin));
    if (!CheckFit(uploaded, rig.skeleton).ok()) continue;
    if (uploaded.placeholder || SameRest(uploaded, rig.skeleton)) return rig;
    if (!fitting && !needs_rest) fitting = std::move(rig);
  }
  return fitting;
}

absl::StatusOr<std::optional<Rig>> MatchRig(const Visit& visit, int64_t project, const Skeleton& uploaded) {
  KEYREEL_ASSIGN_OR_RETURN(const auto alike, FindAlike(visit.transaction, project, HierarchyDigest(uploaded),
                                                       RestExtent(uploaded), kExtentTolerance));
  std::optional<Rig> close;
  for (const VersionRow& row : alike) {
    KEYREEL_ASSIGN_OR_RETURN(Skeleton skeleton, GetSkeleton(visit.transaction, row.pin()));
    if (skeleton.joints == uploaded.joints) return Rig{row, std::move(skeleton)};
    if (!close && SameRest(uploaded, skeleton)) close = Rig{row, std::move(skeleton)};
  }
  return close;
}

// For what only the keys themselves can settle.
absl::Status BindKeys(const Visit& visit, int64_t project, const Skeleton& to, Spool& spool, v1::Manifest& manifest) {
  v1::Manifest motion = manifest;
  RemoveMesh(motion);
  motion.clear_sources();
  KEYREEL_ASSIGN_OR_RETURN(const Bundle uploaded, Assemble(motion, [&](const v1::BlobRef& blob) {
                             return spool.Load(visit.transaction, project, blob.digest());
                           }));
  KEYREEL_ASSIGN_OR_RETURN(Clip clip, Bind(*uploaded.clip, uploaded.skeleton, to));
  const Parcel bound = Split({.skeleton = to, .clip = std::move(clip)});
  for (const auto& [digest, payload] : bound.payloads) KEYREEL_RETURN_IF_ERROR(spool.Add(payload).status());
  *manifest.mutable_clip() = bound.manifest.clip();
  return absl::OkStatus();
}

absl::Status AddRestTracks(const Skeleton& from, const Skeleton& to, Spool& spool, v1::ClipManifest& clip) {
  std::map<TrackTarget, TrackPtr> lacking = RestTracks(from, to);
  for (const v1::TrackRef& track : clip.tracks()) {
    if (track.layer().empty()) lacking.erase({track.joint(), track.channel()});
  }
  for (const auto& [target, rest] : lacking) {
    v1::TrackRef& track = *clip.add_tracks();
    track.set_joint(target.joint);
    track.set_channel(target.channel);
    KEYREEL_ASSIGN_OR_RETURN(*track.mutable_blob()->mutable_digest(), spool.Add(rest));
  }
  SortTracks(clip);
  PinJoints(to, clip);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Rig> GetCaughtUpRig(const Visit& visit, Pin pinned) {
  KEYREEL_ASSIGN_OR_RETURN(Rig rig, GetRig(visit, pinned));
  if (rig.row.version == rig.row.asset.head) return rig;
  KEYREEL_ASSIGN_OR_RETURN(const Rig newest, GetRig(visit, {pinned.asset, 0}));
  if (newest.skeleton.placeholder != rig.skeleton.placeholder || !CheckFit(rig.skeleton, newest.skeleton).ok())
    return rig;
  if (!SameBuild(rig.skeleton, newest.skeleton)) return rig;
  JointIndex index = IndexJoints(rig.skeleton);
  for (Joint joint : newest.skeleton.joints) {
    if (!index.emplace(joint.name, rig.skeleton.joints.size()).second) continue;
    if (joint.parent != Joint::kNoParent) joint.parent = index.at(newest.skeleton.joints[joint.parent].name);
    rig.skeleton.joints.push_back(std::move(joint));
  }
  rig.skeleton.sockets = newest.skeleton.sockets;
  rig.skeleton.settings = newest.skeleton.settings;
  rig.row = newest.row;
  return rig;
}

absl::StatusOr<StoredRig> GetCaughtUpMessage(const Visit& visit, Pin pinned) {
  KEYREEL_ASSIGN_OR_RETURN(VersionRow row, GetUsed(visit, pinned));
  if (row.version != row.asset.head) {
    KEYREEL_ASSIGN_OR_RETURN(Rig rig, GetCaughtUpRig(visit, pinned));
    return StoredRig{std::move(rig.row), ToMessage(rig.skeleton)};
  }
  KEYREEL_ASSIGN_OR_RETURN(v1::Manifest stored, GetManifest(visit.transaction, pinned));
  return StoredRig{std::move(row), std::move(*stored.mutable_skeleton()->mutable_skeleton())};
}

absl::Status ForgetLaterJoints(const Visit& visit, Pin pinned, Skeleton& uploaded, v1::Manifest& manifest) {
  KEYREEL_ASSIGN_OR_RETURN(Skeleton original, GetSkeleton(visit.transaction, pinned));
  if (uploaded.joints.size() <= original.joints.size()) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(const Rig fetched, GetCaughtUpRig(visit, pinned));
  if (uploaded != fetched.skeleton) return absl::OkStatus();
  original.sockets.clear();
  original.settings.Clear();
  v1::Manifest without = manifest;
  *without.mutable_skeleton()->mutable_skeleton() = ToMessage(original);
  PinJoints(original, *without.mutable_clip());
  // What it refers to may be on the later joints.
  v1::Manifest whole = without;
  if (AddDependencies(visit, whole).ok() && ValidateOutline(whole).ok()) {
    uploaded = std::move(original);
    manifest = std::move(without);
  }
  return absl::OkStatus();
}

absl::StatusOr<Rig> RequireRig(const Visit& visit, absl::string_view id, const Skeleton& uploaded) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow named, LookUpVersion(visit, id));
  const Pin pin = named.skeleton ? named.skeleton : named.pin();
  KEYREEL_ASSIGN_OR_RETURN(std::optional<Rig> fitting, KeepRig(visit, uploaded, pin, false));
  if (fitting) return *std::move(fitting);
  KEYREEL_ASSIGN_OR_RETURN(const Rig rig, GetRig(visit, pin));
  return About(rig.row.asset.name, CheckFit(uploaded, rig.skeleton));
}

absl::StatusOr<std::optional<Rig>> FindRig(const Visit& visit, int64_t project, const Skeleton& uploaded, Pin previous,
                                           bool needs_rest) {
  if (previous) {
    KEYREEL_ASSIGN_OR_RETURN(std::optional<Rig> kept, KeepRig(visit, uploaded, previous, needs_rest));
    if (kept && SameBuild(uploaded, kept->skeleton)) return kept;
    if (kept) {
      // Its default mesh would be lent to a clip of another size.
      KEYREEL_ASSIGN_OR_RETURN(const VersionRow newest, GetVersion(visit.transaction, {previous.asset, 0}));
      if (!newest.mesh) return kept;
    }
  }
  return MatchRig(visit, project, uploaded);
}

absl::Status BindManifest(const Visit& visit, int64_t project, const Skeleton& from, const Skeleton& to, Spool& spool,
                          v1::Manifest& manifest) {
  if (BindingNeedsKeys(manifest) && (from.placeholder != to.placeholder || !SameRest(from, to))) {
    return BindKeys(visit, project, to, spool, manifest);
  }
  // Where tracks start late, a joint without one is left to other clips, which matters more than a rounded rest.
  const bool late = manifest.clip().outline().tracks_start_at_first_key();
  return AddRestTracks(late ? to : from, to, spool, *manifest.mutable_clip());
}

bool BindingNeedsKeys(const v1::Manifest& manifest) {
  return manifest.has_clip() &&
         (manifest.skeleton().skeleton().placeholder() || manifest.clip().outline().tracks_start_at_first_key());
}

}  // namespace keyreel
