#include "server/library/cooking.h"

#include <utility>

#include "core/codec/blob.h"
#include "core/cook/cook_bundle.h"
#include "core/model/canonical.h"
#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/messages.h"
#include "core/platform/status.h"
#include "server/store/blob_bytes.h"
#include "server/store/projects.h"

namespace keyreel {
namespace {

using Access = Database::Access;

// A change to what the encoder makes needs a new name here, or old results would be served.
std::string RecipeOf(const v1::ClipManifest& clip, const Skeleton& skeleton, const CookPlan& plan) {
  const CompressOptions& options = plan.compress;
  const FrameRate rate = options.frame_rate.value_or(FrameRate{0, 0});
  CanonicalHash hash("keyreel.cook.1");
  hash.AddText(ClipDigest(clip));
  hash.AddText(JointsDigest(skeleton, skeleton.joints.size()));
  hash.AddNumbers<double>({options.max_error, options.shell_distance, options.max_curve_error});
  hash.AddNumbers<uint32_t>({static_cast<uint32_t>(options.layout), rate.numerator, rate.denominator,
                             options.frame_count.value_or(0), plan.strip_tracks ? 1U : 0U});
  return hash.Finish();
}

Clip AsClip(const CookRow& cook) {
  Clip clip{.compressed = cook.stream};
  if (!cook.root_joint.empty()) clip.settings.set_root_joint(cook.root_joint);
  return clip;
}

// Puts the cooked motion in the place of the source's. The mesh stays.
absl::Status Serve(const Bundle& cooked, Resolved& resolved) {
  Parcel parcel = Split(cooked);
  v1::Manifest& manifest = *resolved.response.mutable_manifest();
  if (manifest.has_mesh()) parcel.manifest.set_allocated_mesh(manifest.release_mesh());
  manifest = std::move(parcel.manifest);
  resolved.response.set_cooked_digest(Hex(AssetDigest(manifest, TypeOf(manifest))));
  for (const auto& [digest, payload] : parcel.payloads) {
    const std::string& bytes = resolved.bytes[digest] = EncodeBlob(payload);
    resolved.blobs[digest] = {
        .digest = digest, .hash = Sha256::Of(bytes), .size = bytes.size(), .shape = ShapeOf(payload)};
  }
  return DescribeBlobs(resolved);
}

}  // namespace

// One clip to cook, with all that it takes.
struct Cookery::Order {
  std::string recipe;
  v1::Manifest source;
  absl::flat_hash_map<std::string, BlobRow> blobs;
  CookPlan plan;
  // Nothing of a temporary ID is stored, as that would outlive it.
  bool lasting;
};

absl::StatusOr<std::optional<CookRow>> Cookery::FindStored(const std::string& recipe) {
  return database_.Get(Access::kRead, [&](Transaction& transaction) { return FindCook(transaction, recipe); });
}

absl::StatusOr<CookRow> Cookery::Make(const Order& order) {
  const auto load = [&](const v1::BlobRef& ref) -> absl::StatusOr<Payload> {
    KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, ReadBlob(store_, order.blobs.at(ref.digest())));
    return DecodeBlob(bytes);
  };
  KEYREEL_ASSIGN_OR_RETURN(const Bundle source, Assemble(order.source, load));
  ++cooks_;
  KEYREEL_ASSIGN_OR_RETURN(const Compressed result, CookClip(source.skeleton, *source.clip, order.plan));
  CookRow cook{result.clip.settings.root_joint(), result.clip.compressed};
  if (order.lasting) {
    // A full disk costs only another cook later.
    database_
        .Run(Access::kWrite, [&](Transaction& transaction) { return PutCook(transaction, order.recipe, cook, quota_); })
        .IgnoreError();
  }
  return cook;
}

absl::Status Cookery::Cook(const std::string& platform, absl::Time deadline, Resolved& resolved) {
  KEYREEL_ASSIGN_OR_RETURN(const v1::Project project, database_.Get(Access::kRead, [&](Transaction& transaction) {
    return GetProjectSettings(transaction, resolved.project);
  }));
  KEYREEL_RETURN_IF_ERROR(FindPlatform(project.settings(), platform).status());
  const v1::Manifest& manifest = resolved.response.manifest();
  if (!manifest.has_clip() && !manifest.has_composition()) return absl::OkStatus();
  KEYREEL_RETURN_IF_ERROR(VerifyManifest(manifest, resolved.response.info()));
  absl::flat_hash_map<absl::string_view, const v1::ClipManifest*> clips = {{"", &manifest.clip()}};
  for (const v1::DependencyManifest& part : manifest.dependencies()) clips[part.reference().digest()] = &part.clip();

  absl::Time until = absl::InfinitePast();
  const auto cook = [&](const std::string& digest, const Skeleton& skeleton,
                        const Clip& outline) -> absl::StatusOr<Clip> {
    const v1::ClipManifest& clip = *clips.at(digest);
    KEYREEL_ASSIGN_OR_RETURN(const CookPlan plan, PlanCook(outline, project.settings(), platform));
    const std::string recipe = RecipeOf(clip, skeleton, plan);
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<CookRow> stored, FindStored(recipe));
    if (stored) return AsClip(*stored);
    const bool lasting = resolved.project != 0;
    const auto job = pool_.Start(lasting ? recipe : "temporary " + recipe, [&] {
      Order order{.recipe = recipe, .plan = plan, .lasting = lasting};
      order.source.set_format_version(kManifestVersion);
      *order.source.mutable_skeleton()->mutable_skeleton() = ToMessage(skeleton);
      *order.source.mutable_clip() = clip;
      RemoveMesh(order.source);
      for (const v1::BlobRef* ref : BlobRefs(clip)) order.blobs[ref->digest()] = resolved.blobs.at(ref->digest());
      return [this, order = std::move(order)] { return Make(order); };
    });
    KEYREEL_ASSIGN_OR_RETURN(const CookRow made, pool_.Await(job, until));
    return AsClip(made);
  };
  KEYREEL_ASSIGN_OR_RETURN(const Bundle outline, OutlineOf(manifest));
  // The first round waits for nothing, so that all the clips are cooked at once.
  absl::StatusOr<Bundle> cooked = CookBundle(outline, cook);
  until = deadline;
  if (absl::IsUnavailable(cooked.status())) cooked = CookBundle(outline, cook);
  return cooked.ok() ? Serve(*cooked, resolved) : About(resolved.response.info().id(), cooked.status());
}

}  // namespace keyreel
