#include "client/workflow/bulk_store.h"

#include "absl/strings/match.h"
#include "client/workflow/shipment.h"
#include "client/workflow/storing.h"
#include "core/edit/build.h"
#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/bind.h"

namespace keyreel {
namespace {

// All that decides which skeleton and mesh the server gives an upload. Empty if it turns out to be settled.
absl::StatusOr<std::string> FindFooting(Session& session, PlannedUpload& upload) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  const absl::StatusOr<v1::VersionInfo> before = client.Describe(upload.name);
  if (StopsShipping(before.status())) return before.status();
  KEYREEL_ASSIGN_OR_RETURN(const bool met,
                           before.ok() && upload.is_met_by ? upload.is_met_by(session, upload, *before) : false);
  if (met) {
    upload.settled = Settled(*before).settled;
    return "";
  }
  const Bundle& bundle = upload.bundle;
  return absl::StrCat(BundleDigest(Split({bundle.skeleton, bundle.mesh}).manifest), " ", upload.options.skeleton, " ",
                      before.ok() ? before->skeleton() + " " + before->mesh() : "", " ",
                      bundle.clip ? (bundle.clip->tracks_start_at_first_key ? "late" : "clip") : upload.name);
}

// The server's own errors often start with the asset's name.
absl::Status AboutUpload(const std::string& label, const absl::Status& status) {
  const std::string name = label.substr(0, label.find('@'));
  const bool named = absl::StartsWith(status.message(), name + " ") || absl::StartsWith(status.message(), name + ":");
  return named || StopsShipping(status) ? status : About(label, status);
}

}  // namespace

PlannedUpload Settled(const v1::VersionInfo& info, v1::Outcome outcome) {
  v1::Receipt receipt;
  *receipt.mutable_info() = info;
  receipt.set_outcome(outcome);
  return {.settled = std::move(receipt)};
}

std::vector<std::string> BulkStore::ClaimNames(Session& session, const std::vector<std::string>& wanted) {
  std::vector<std::string> names = names_.Claim(wanted);
  for (size_t index = 0; index < names.size(); ++index) {
    if (names[index] == wanted[index]) continue;
    session.Warn(absl::StrCat("two clips would be named ", wanted[index], ", so one is ", names[index], "."));
  }
  return names;
}

size_t BulkStore::Run(Session& session, const Batch& batch, const std::function<Plan(size_t, Session&)>& plan,
                      const std::function<void(size_t, const Stored&)>& done) {
  std::vector<Stored> results(batch.count);
  return RunBatch(
      session, batch,
      [&](size_t index, Session& own, WorkTurn& turn) {
        return StorePlan(own, plan(index, own), batch.count == 1, turn, results[index]);
      },
      [&](size_t index, const absl::Status& /*in the results too*/) {
        done(index, std::exchange(results[index], {}));
      });
}

absl::Status BulkStore::StorePlan(Session& session, Plan plan, bool alone, WorkTurn& turn, Stored& stored) {
  // Empty for what has no need of a turn.
  std::vector<std::string> footings(plan.size());
  std::vector<std::string> wanted;
  for (size_t index = 0; index < plan.size(); ++index) {
    if (plan[index].ok() && !plan[index]->settled && (!alone || plan[index]->is_met_by)) {
      const absl::StatusOr<std::string> footing = FindFooting(session, *plan[index]);
      footings[index] = footing.value_or("");
      if (!footing.ok()) plan[index] = footing.status();
    }
    if (StopsShipping(plan[index].status())) return stored.emplace_back(plan[index].status()).status();
    if (plan[index].ok() && plan[index]->name_may_clash) wanted.push_back(plan[index]->name);
  }
  turn.Wait();
  const std::vector<std::string> names = ClaimNames(session, wanted);
  auto name = names.begin();
  // The turn is kept for the uploads before this one.
  size_t first_free = 0;
  for (size_t index = 0; index < plan.size(); ++index) {
    if (plan[index].ok() && plan[index]->name_may_clash) plan[index]->name = *name++;
    if (!footings[index].empty() && !footings_.contains(footings[index])) first_free = index + 1;
  }
  for (size_t index = 0; index < plan.size(); ++index) {
    if (index == first_free) turn.Pass();
    stored.push_back(plan[index].ok() ? Store(session, *std::move(plan[index])) : plan[index].status());
    if (StopsShipping(stored.back().status())) return stored.back().status();
    if (index < first_free && stored.back().ok()) footings_.insert(footings[index]);
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Receipt> BulkStore::Store(Session& session, PlannedUpload upload) {
  if (upload.settled) return *std::move(upload.settled);
  UploadOptions& options = upload.options;
  if (upload.imported)
    KEYREEL_RETURN_IF_ERROR(PrepareImport(session, upload.label, upload.name, options, upload.bundle));
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  options.dry_run = dry_run_;
  options.provenance.set_message(
      ToUtf8(options.provenance.message().empty() ? message_ : options.provenance.message()));
  options.call = session.WithProgress(upload.name);
  absl::StatusOr<v1::Receipt> receipt = client.Upload(upload.bundle, upload.name, options);
  if (!receipt.ok()) return AboutUpload(upload.label, receipt.status());
  if (dry_run_ && receipt->new_skeleton()) ShareUnmadeSkeleton(upload.bundle.skeleton, *receipt);
  return receipt;
}

// The server forgets each upload of a dry run, so it cannot know that an earlier one would have made this skeleton.
void BulkStore::ShareUnmadeSkeleton(const Skeleton& skeleton, v1::Receipt& receipt) {
  const double extent = RestExtent(skeleton);
  const std::lock_guard lock(unmade_mutex_);
  if (receipt.info().type() != v1::ASSET_TYPE_SKELETON) {
    for (auto near = unmade_skeletons_.lower_bound(extent - kExtentTolerance);
         near != unmade_skeletons_.end() && near->first <= extent + kExtentTolerance; ++near) {
      const auto& [name, unmade] = near->second;
      if (unmade.joints.size() == skeleton.joints.size() && unmade.placeholder == skeleton.placeholder &&
          CheckFit(skeleton, unmade).ok() && SameRest(skeleton, unmade)) {
        receipt.set_skeleton_name(name);
        receipt.set_new_skeleton(false);
        return;
      }
    }
    receipt.set_skeleton_name(unmade_names_.Claim({receipt.skeleton_name()}).front());
  }
  unmade_skeletons_.emplace(extent, std::pair(receipt.skeleton_name(), skeleton));
}

}  // namespace keyreel
