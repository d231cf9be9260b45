#include "server/library/reconcile.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "core/edit/motion_gap.h"
#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/messages.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/edit/diff.h"
#include "keyreel/edit/merge.h"
#include "server/library/differing_keys.h"
#include "server/library/placement.h"

namespace keyreel {
namespace {

bool SameKeys(v1::ClipManifest a, v1::ClipManifest b) {
  TakeSharedKeys({&a, &b});
  const auto own = [](const v1::TrackRef& track) { return track.layer().empty(); };
  return a.outline().length() == b.outline().length() && a.curves().empty() && b.curves().empty() &&
         std::none_of(a.tracks().begin(), a.tracks().end(), own) &&
         std::none_of(b.tracks().begin(), b.tracks().end(), own);
}

std::string StartWords(const VersionRow& start, const VersionRow& newest) {
  return absl::StrCat(start.asset.id == newest.asset.id ? "version " : start.asset.name + "@", start.version);
}

// A reimport has inherited all but its keys from `newest`, so only those are merged.
void AgreeOnAllButKeys(const Clip& newest, const Clip& imported, Clip& base) {
  base.name = newest.name;
  base.name_is_provenance = newest.name_is_provenance;
  base.settings = newest.settings;
  base.events = newest.events;
  base.attributes = newest.attributes;
  base.layers = newest.layers;
  for (const auto& [name, curve] : newest.curves) {
    if (!imported.curves.contains(name)) base.curves[name] = curve;
  }
}

class Reconciler {
 public:
  Reconciler(const Visit& visit, const v1::Publish& request, const VersionRow& newest, const Skeleton& skeleton,
             Spool& spool, v1::ClipManifest& clip)
      : visit_(visit),
        request_(request),
        newest_(newest),
        skeleton_(skeleton),
        spool_(spool),
        clip_(clip),
        decoder_(visit.transaction, spool) {
    *on_skeleton_.mutable_skeleton()->mutable_skeleton() = ToMessage(skeleton);
  }

  // Gives how many tracks it took from `row`.
  absl::StatusOr<size_t> KeepClose(const VersionRow& row) {
    if (request_.exact()) return 0;
    KEYREEL_ASSIGN_OR_RETURN(v1::Manifest stored, GetManifest(visit_.transaction, row.pin()));
    auto& tracks = *stored.mutable_clip()->mutable_tracks();
    const JointIndex joints = IndexJoints(skeleton_);
    const auto gone = [&](const v1::TrackRef& track) { return !joints.contains(track.joint()); };
    tracks.erase(std::remove_if(tracks.begin(), tracks.end(), gone), tracks.end());
    const v1::ClipManifest shared = TakeSharedKeys({stored.mutable_clip(), &clip_});
    const absl::StatusOr<Clip> old = Decode(stored.clip(), row);
    // Uploading over a damaged version is how it is mended.
    if (absl::IsDataLoss(old.status())) {
      RestoreSharedKeys(shared, clip_);
      return 0;
    }
    KEYREEL_RETURN_IF_ERROR(old.status());
    KEYREEL_ASSIGN_OR_RETURN(Clip uploaded, Decode(clip_, newest_));
    const size_t kept = KeepCloseTracks(*old, skeleton_, uploaded);
    KEYREEL_RETURN_IF_ERROR(Encode(std::move(uploaded), shared));
    return kept;
  }

  // Gives false, and leaves the upload as it is, if the joints rule a merge out and the upload is to win.
  absl::StatusOr<bool> MergeFrom(const VersionRow& from, bool only_keys) {
    const std::string ours_words = only_keys                                ? "the file"
                                   : request_.provenance().origin().empty() ? "your edit"
                                                                            : request_.provenance().origin();
    absl::StatusOr<v1::ClipManifest> old = OnSkeleton(from);
    absl::StatusOr<v1::ClipManifest> newest = old.ok() ? OnSkeleton(newest_) : old.status();
    if (absl::IsFailedPrecondition(newest.status())) {
      if (std::find(request_.ours().begin(), request_.ours().end(), "all") != request_.ours().end()) return false;
      return absl::AbortedError(absl::StrCat(
          newest_.asset.name, " cannot be merged, as ", VersionWords(visit_, newest_), ", ", StartWords(from, newest_),
          " and ", ours_words, " are not on the same joints. Nothing was stored. Give --ours all to take ", ours_words,
          " whole, which drops the edits made since, and then make those again."));
    }
    KEYREEL_RETURN_IF_ERROR(newest.status());
    // A keyframe list is kept in step with all the keys.
    const bool listed = !clip_.outline().keyframes().empty() || !newest->outline().keyframes().empty();
    const v1::ClipManifest shared = listed ? v1::ClipManifest() : TakeSharedKeys({&*old, &clip_, &*newest});
    KEYREEL_ASSIGN_OR_RETURN(Clip base, Decode(*old, from));
    KEYREEL_ASSIGN_OR_RETURN(const Clip ours, Decode(clip_, newest_));
    KEYREEL_ASSIGN_OR_RETURN(const Clip theirs, Decode(*newest, newest_));
    if (only_keys) AgreeOnAllButKeys(theirs, ours, base);
    const MergeChoices choices{{request_.ours().begin(), request_.ours().end()},
                               {request_.theirs().begin(), request_.theirs().end()}};
    KEYREEL_ASSIGN_OR_RETURN(Merged merged, About(newest_.asset.name, Merge(skeleton_, base, ours, theirs, choices)));
    if (!merged.conflicts.empty()) return Refuse(merged.conflicts, ours_words, !SameTime(base.length, ours.length));
    KEYREEL_RETURN_IF_ERROR(Encode(std::move(merged.clip), shared));
    return true;
  }

 private:
  absl::StatusOr<v1::ClipManifest> OnSkeleton(const VersionRow& row) {
    KEYREEL_ASSIGN_OR_RETURN(v1::Manifest manifest, GetWithSkeleton(visit_, row));
    KEYREEL_ASSIGN_OR_RETURN(const Skeleton own, FromMessage(manifest.skeleton().skeleton()));
    KEYREEL_RETURN_IF_ERROR(CheckFit(own, skeleton_));
    KEYREEL_RETURN_IF_ERROR(BindManifest(visit_, row.asset.project, own, skeleton_, spool_, manifest));
    return std::move(*manifest.mutable_clip());
  }

  absl::StatusOr<Clip> Decode(const v1::ClipManifest& clip, const VersionRow& owner) {
    *on_skeleton_.mutable_clip() = clip;
    KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, decoder_.Decode(on_skeleton_, owner.asset.project));
    return *std::move(bundle.clip);
  }

  // Makes the upload `clip` with `shared`.
  absl::Status Encode(Clip clip, const v1::ClipManifest& shared) {
    Parcel parcel = Split({.skeleton = skeleton_, .clip = std::move(clip)});
    for (const auto& [digest, payload] : parcel.payloads) {
      KEYREEL_ASSIGN_OR_RETURN(const auto stored, FindBlob(visit_.transaction, newest_.asset.project, digest));
      if (!stored) KEYREEL_RETURN_IF_ERROR(spool_.Add(payload).status());
    }
    clip_ = std::move(*parcel.manifest.mutable_clip());
    RestoreSharedKeys(shared, clip_);
    return absl::OkStatus();
  }

  absl::Status Refuse(const std::vector<v1::Conflict>& conflicts, absl::string_view ours, bool ours_retimed) const {
    const bool retimed =
        std::any_of(conflicts.begin(), conflicts.end(), [](const v1::Conflict& it) { return it.retimed(); });
    return absl::AbortedError(
        absl::StrCat(newest_.asset.name, " is at ", VersionWords(visit_, newest_), ", which conflicts with ", ours,
                     retimed ? absl::StrCat(": ", ours_retimed ? "the latter" : "the former",
                                            " changed the clip's length, and the other edited ")
                             : ": both changed ",
                     ListConflicts(conflicts), ". Nothing was stored. Give --ours NAME to take ", ours,
                     " there, or --theirs NAME to keep version ", newest_.version, "; NAME may be all."));
  }

  const Visit& visit_;
  const v1::Publish& request_;
  const VersionRow& newest_;
  const Skeleton& skeleton_;
  Spool& spool_;
  v1::ClipManifest& clip_;
  KeyDecoder decoder_;
  v1::Manifest on_skeleton_;
};

// Whether the keys were edited after they were last imported.
absl::StatusOr<bool> EditedSinceImport(const Visit& visit, const Lineage& lineage) {
  if (!lineage.imported || lineage.imported->pin() == lineage.newest->pin()) return false;
  KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest imported, GetManifest(visit.transaction, lineage.imported->pin()));
  KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest newest, GetManifest(visit.transaction, lineage.newest->pin()));
  return !SameKeys(imported.clip(), newest.clip());
}

}  // namespace

absl::StatusOr<std::optional<v1::ClipManifest>> Reconcile(const Visit& visit, const v1::Publish& request,
                                                          const Lineage& lineage, const Skeleton& skeleton,
                                                          Spool& spool, v1::ClipManifest& clip, v1::Receipt& receipt) {
  if (!lineage.newest) return std::nullopt;
  const VersionRow& newest = *lineage.newest;
  KEYREEL_ASSIGN_OR_RETURN(const bool edited, EditedSinceImport(visit, lineage));
  const VersionRow& start = edited ? *lineage.imported : *lineage.start();
  Reconciler reconciler(visit, request, newest, skeleton, spool, clip);
  KEYREEL_ASSIGN_OR_RETURN(const size_t kept, reconciler.KeepClose(start));
  if (kept > 0) {
    receipt.add_notes(absl::StrCat("kept ", Counted(kept, "track"), " as in ", StartWords(start, newest),
                                   ", since the new keys differ by no more than rounding. --exact stores them."));
  }
  if (!edited && !lineage.merges) return std::nullopt;

  v1::ClipManifest uploaded = clip;
  KEYREEL_ASSIGN_OR_RETURN(const bool merged, reconciler.MergeFrom(start, edited));
  if (!merged) return std::nullopt;
  // Where both made one change, the newest version's rounding of it stays.
  KEYREEL_RETURN_IF_ERROR(reconciler.KeepClose(newest).status());
  if (ClipDigest(clip) == ClipDigest(uploaded)) return std::nullopt;
  receipt.add_notes(
      edited ? absl::StrCat("kept the keys that were edited since ", StartWords(start, newest), " was imported.")
             : absl::StrCat("merged with ", VersionWords(visit, newest), "."));
  if (!edited) return std::nullopt;
  return uploaded;
}

bool ComparesKeys(const v1::Publish& request) { return !request.exact() || request.merge() || request.reimport(); }

bool ComparesMesh(const v1::Publish& request) {
  return !request.exact() && absl::EndsWithIgnoreCase(request.provenance().source_path(), ".fbx");
}

v1::Publish WithoutComparing(v1::Publish request) {
  request.set_exact(true);
  if (request.merge() && !request.base().empty()) {
    request.clear_merge();
    request.clear_base();
  }
  request.clear_reimport();
  request.clear_ours();
  request.clear_theirs();
  return request;
}

}  // namespace keyreel
