#include "server/library/compare.h"

#include <map>
#include <set>
#include <string>
#include <utility>

#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/edit/diff.h"
#include "server/library/differing_keys.h"
#include "server/library/resolve.h"

namespace keyreel {
namespace {

// Leaves out the keys that cannot differ. On another rest pose, even a joint without keys may.
void DropSharedKeys(v1::Manifest& a, v1::Manifest& b) {
  if (a.has_clip() && b.has_clip() && a.clip().joints_digest() == b.clip().joints_digest()) {
    TakeSharedKeys({a.mutable_clip(), b.mutable_clip()});
  }
}

absl::StatusOr<Bundle> Decode(const Visit& visit, const Resolved& resolved) {
  const Spool nothing(visit.store);
  return AssembleValid(resolved.response.manifest(), [&](const v1::BlobRef& blob) {
    return nothing.Load(visit.transaction, resolved.blobs.at(blob.digest()).scope, blob.digest());
  });
}

// Follows a clip or skeleton back through its versions until each joint and curve has been seen to change.
class Blamer {
 public:
  Blamer(const Visit& visit, v1::BlameResponse& response) : visit_(visit), response_(response) {}

  absl::Status Run(VersionRow row) {
    KEYREEL_ASSIGN_OR_RETURN(v1::Manifest manifest, GetWithSkeleton(visit_, row));
    for (const v1::Joint& joint : manifest.skeleton().skeleton().joints()) {
      (joints_[joint.name()] = response_.add_joints())->set_name(joint.name());
    }
    for (const v1::CurveRef& curve : manifest.clip().curves()) {
      (curves_[curve.name()] = response_.add_curves())->set_name(curve.name());
    }
    while (row.version > 1 && !(joints_.empty() && curves_.empty())) {
      KEYREEL_ASSIGN_OR_RETURN(VersionRow before, Before(row));
      KEYREEL_ASSIGN_OR_RETURN(v1::Manifest older, GetWithSkeleton(visit_, before));
      KEYREEL_RETURN_IF_ERROR(Compare(older, std::move(manifest), row));
      manifest = std::move(older);
      row = std::move(before);
    }
    for (Open* open : {&joints_, &curves_}) {
      while (!open->empty()) Close(*open, std::string(open->begin()->first), row, {});
    }
    return absl::OkStatus();
  }

 private:
  // Those whose last change has not been found.
  using Open = std::map<std::string, v1::Attribution*>;

  // The file of a merged reimport is a version that was never the newest, and undid nobody's edit.
  absl::StatusOr<VersionRow> Before(const VersionRow& row) const {
    KEYREEL_ASSIGN_OR_RETURN(VersionRow before, GetVersion(visit_.transaction, {row.asset.id, row.version - 1}));
    const bool passing = before.version > 1 && row.provenance.import_version() == before.version &&
                         row.create_time == before.create_time;
    if (!passing) return before;
    return GetVersion(visit_.transaction, {row.asset.id, before.version - 1});
  }

  absl::Status Compare(v1::Manifest before, v1::Manifest after, const VersionRow& row) {
    DropSharedKeys(before, after);
    const Spool nothing(visit_.store);
    KeyDecoder decoder(visit_.transaction, nothing);
    KEYREEL_ASSIGN_OR_RETURN(const Bundle first, decoder.Decode(OnlyOpen(std::move(before)), row.asset.project));
    KEYREEL_ASSIGN_OR_RETURN(const Bundle second, decoder.Decode(OnlyOpen(std::move(after)), row.asset.project));
    KEYREEL_ASSIGN_OR_RETURN(const v1::Difference difference, Diff(first, second));
    for (const v1::JointChange& joint : difference.joints()) Close(joints_, joint.name(), row, joint.ranges());
    for (const v1::CurveChange& curve : difference.curves()) Close(curves_, curve.name(), row, curve.ranges());
    return absl::OkStatus();
  }

  v1::Manifest OnlyOpen(v1::Manifest manifest) const {
    if (!manifest.has_clip()) return manifest;
    v1::ClipManifest all = std::exchange(*manifest.mutable_clip(), {});
    v1::ClipManifest& open = *manifest.mutable_clip();
    open.mutable_outline()->Swap(all.mutable_outline());
    for (const v1::TrackRef& track : all.tracks()) {
      if (joints_.contains(track.joint())) *open.add_tracks() = track;
    }
    for (const v1::CurveRef& curve : all.curves()) {
      if (curves_.contains(curve.name())) *open.add_curves() = curve;
    }
    return manifest;
  }

  void Close(Open& open, const std::string& name, const VersionRow& row,
             const google::protobuf::RepeatedPtrField<v1::TimeRange>& ranges) {
    const auto entry = open.extract(name);
    if (!entry) return;
    entry.mapped()->set_version(row.version);
    if (row.asset.type == v1::ASSET_TYPE_CLIP) *entry.mapped()->mutable_ranges() = ranges;
    if (named_.insert(row.version).second) *response_.add_versions() = InfoOf(visit_, row);
  }

  const Visit& visit_;
  v1::BlameResponse& response_;
  Open joints_;
  Open curves_;
  std::set<uint32_t> named_;
};

}  // namespace

absl::StatusOr<v1::DiffResponse> DiffIds(const Visit& visit, const v1::DiffRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(Resolved before, ResolveId(visit, request.before()));
  KEYREEL_ASSIGN_OR_RETURN(Resolved after, ResolveId(visit, request.after()));
  v1::Manifest& first = *before.response.mutable_manifest();
  v1::Manifest& second = *after.response.mutable_manifest();
  const bool same_mesh = first.has_mesh() && second.has_mesh() && MeshDigest(first.mesh()) == MeshDigest(second.mesh());
  for (v1::Manifest* manifest : {&first, &second}) {
    manifest->clear_sources();
    manifest->clear_dependencies();
    if (same_mesh) RemoveMesh(*manifest);
  }
  DropSharedKeys(first, second);
  KEYREEL_ASSIGN_OR_RETURN(const Bundle old_content, Decode(visit, before));
  KEYREEL_ASSIGN_OR_RETURN(const Bundle new_content, Decode(visit, after));
  v1::DiffResponse response;
  KEYREEL_ASSIGN_OR_RETURN(*response.mutable_difference(), Diff(old_content, new_content));
  *response.mutable_before() = before.response.info();
  *response.mutable_after() = after.response.info();
  return response;
}

absl::StatusOr<v1::BlameResponse> BlameAsset(const Visit& visit, const v1::BlameRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(VersionRow row, LookUpVersion(visit, request.id()));
  if (row.asset.type != v1::ASSET_TYPE_CLIP && row.asset.type != v1::ASSET_TYPE_SKELETON) {
    return Invalid(row.asset.name, " is ", TypeWords(row.asset.type),
                   ", which has no joints of its own to blame. Look at its log, and diff its versions.");
  }
  v1::BlameResponse response;
  KEYREEL_RETURN_IF_ERROR(Blamer(visit, response).Run(std::move(row)));
  return response;
}

}  // namespace keyreel
