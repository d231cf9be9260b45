#include "server/library/dependencies.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/model/dependency_rules.h"
#include "core/model/manifest.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"
#include "keyreel/model/references.h"
#include "server/library/access.h"
#include "server/library/links.h"
#include "server/library/placement.h"

namespace keyreel {
namespace {

class Gatherer {
 public:
  Gatherer(const Visit& visit, v1::Manifest& manifest) : visit_(visit), manifest_(manifest) {}

  absl::StatusOr<std::map<std::string, VersionRow>> Run() {
    for (const v1::DependencyManifest& part : manifest_.dependencies()) seen_.insert(part.reference().digest());
    for (const v1::DependencyManifest& part : manifest_.dependencies()) QueueWithin(part);
    for (const auto& [reference, use] : ReferencesIn(manifest_)) {
      if (use != Use::kRecord) Queue(*reference);
    }
    for (; !queue_.empty(); queue_.pop_front()) KEYREEL_RETURN_IF_ERROR(Add(*queue_.front()));
    std::sort(manifest_.mutable_dependencies()->pointer_begin(), manifest_.mutable_dependencies()->pointer_end(),
              [](const auto* a, const auto* b) { return a->reference().digest() < b->reference().digest(); });
    return std::move(added_);
  }

 private:
  void Queue(const v1::Reference& reference) {
    if (seen_.insert(reference.digest()).second) queue_.push_back(&reference);
  }

  void QueueWithin(const v1::DependencyManifest& part) {
    for (const auto& [reference, use] : part.has_clip() ? FindReferences(part.clip().outline().settings())
                                                        : FindReferences(part.composition().composition())) {
      if (use == Use::kPlayback) Queue(*reference);
    }
  }

  // Null if it is the manifest's own.
  absl::StatusOr<const v1::Skeleton*> SkeletonAt(Pin pin) {
    const auto [entry, added] = skeletons_.try_emplace({pin.asset, pin.version});
    if (added) {
      KEYREEL_ASSIGN_OR_RETURN(StoredRig rig, GetCaughtUpMessage(visit_, pin));
      if (rig.skeleton.SerializeAsString() != manifest_.skeleton().skeleton().SerializeAsString()) {
        entry->second = std::move(rig.skeleton);
      }
    }
    return entry->second ? &*entry->second : nullptr;
  }

  absl::Status Add(const v1::Reference& reference) {
    KEYREEL_RETURN_IF_ERROR(CheckCount(manifest_.dependencies_size() + 1, kMaxDependencies, "dependencies"));
    const Pin pin = PinOf(reference);
    KEYREEL_ASSIGN_OR_RETURN(std::optional<VersionRow> row, FindVersion(visit_.transaction, pin));
    if (!row || !row->skeleton) return MissingDependency(reference);
    KEYREEL_RETURN_IF_ERROR(Require(visit_, row->asset.project, v1::ROLE_READER, "it uses " + reference.id()));
    KEYREEL_ASSIGN_OR_RETURN(v1::Manifest stored, GetManifest(visit_.transaction, row->pin()));
    v1::DependencyManifest& part = *manifest_.add_dependencies();
    *part.mutable_reference() = reference;
    // The name of one in the trash may be another asset's by now.
    if (!row->asset.trashed) part.set_name(row->asset.name);
    if (stored.has_clip()) part.set_allocated_clip(stored.release_clip());
    if (stored.has_composition()) part.set_allocated_composition(stored.release_composition());
    KEYREEL_ASSIGN_OR_RETURN(const v1::Skeleton* skeleton, SkeletonAt(row->skeleton));
    if (skeleton != nullptr) *part.mutable_skeleton() = *skeleton;
    bytes_ += part.ByteSizeLong();
    QueueWithin(part);
    added_.emplace(reference.digest(), *std::move(row));
    return CheckSize(bytes_, kMaxManifestBytes, "the text and events of all that it uses");
  }

  const Visit& visit_;
  v1::Manifest& manifest_;
  absl::flat_hash_set<std::string> seen_;
  std::deque<const v1::Reference*> queue_;
  std::map<std::pair<int64_t, uint32_t>, std::optional<v1::Skeleton>> skeletons_;
  std::map<std::string, VersionRow> added_;
  uint64_t bytes_ = 0;
};

}  // namespace

absl::StatusOr<std::map<std::string, VersionRow>> AddDependencies(const Visit& visit, v1::Manifest& manifest) {
  return Gatherer(visit, manifest).Run();
}

absl::StatusOr<Pin> LargestSkeletonUsed(const Visit& visit, const v1::Manifest& manifest) {
  Pin largest;
  uint32_t most = 0;
  absl::flat_hash_set<std::pair<int64_t, uint32_t>> seen;
  for (const auto& [reference, use] : ReferencesIn(manifest)) {
    if (use != Use::kPlayback || !PinOf(*reference)) continue;
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<VersionRow> row, FindVersion(visit.transaction, PinOf(*reference)));
    if (!row || !row->skeleton || !seen.emplace(row->skeleton.asset, row->skeleton.version).second) continue;
    KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest stored, GetManifest(visit.transaction, row->skeleton));
    const auto joints = static_cast<uint32_t>(stored.skeleton().skeleton().joints_size());
    if (joints > most) largest = row->skeleton;
    most = std::max(most, joints);
  }
  return largest;
}

absl::StatusOr<double> DurationOf(const v1::Manifest& manifest) {
  if (!manifest.has_composition()) return manifest.clip().outline().length();
  KEYREEL_ASSIGN_OR_RETURN(const Bundle outline, OutlineOf(manifest));
  return LengthOf(outline);
}

}  // namespace keyreel
