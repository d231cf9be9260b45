#include "server/library/library.h"

#include "core/model/digests.h"
#include "core/model/manifest.h"
#include "core/model/message_rules.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "server/library/listing.h"
#include "server/library/placement.h"
#include "server/library/publish.h"
#include "server/library/rename.h"
#include "server/library/revert.h"
#include "server/library/temporary.h"
#include "server/store/requests.h"

namespace keyreel {
namespace {

using Access = Database::Access;
using Digests = std::vector<std::string>;

constexpr absl::Duration kRetryWindow = absl::Hours(24);

absl::Status ValidateProvenance(const v1::Provenance& provenance) {
  KEYREEL_RETURN_IF_ERROR(CheckSize(provenance.author().size(), 256, "the author's name"));
  KEYREEL_RETURN_IF_ERROR(CheckSize(provenance.message().size(), 16384, "the message"));
  KEYREEL_RETURN_IF_ERROR(CheckSize(provenance.source_path().size(), 4096, "the source's path"));
  KEYREEL_RETURN_IF_ERROR(CheckSize(provenance.source_digest().size(), 64, "the source's digest"));
  return CheckSize(provenance.import_options().ByteSizeLong(), 16384, "the list of import options");
}

// Removes what is the server's to say.
void KeepOnlyContent(v1::Manifest& manifest) {
  manifest.mutable_skeleton()->clear_mesh_digest();
  for (v1::BlobRef* blob : MutableBlobRefs(manifest)) {
    blob->clear_hash();
    blob->clear_size();
  }
}

std::string Fingerprint(const v1::Publish& request, const v1::Manifest& manifest) {
  return absl::StrCat("publish\n", request.name(), "\n", BundleDigest(manifest));
}

absl::StatusOr<Digests> FindMissing(const Visit& visit, std::optional<int64_t> scope, const v1::Manifest& manifest) {
  Digests missing;
  for (const v1::BlobRef* ref : DistinctBlobRefs(manifest)) {
    std::optional<BlobRow> blob;
    if (scope) {
      KEYREEL_ASSIGN_OR_RETURN(blob, FindBlob(visit.transaction, *scope, ref->digest()));
    }
    if (!blob) missing.push_back(ref->digest());
  }
  return missing;
}

// A request that was answered before needs nothing.
absl::StatusOr<Digests> FindMissing(const Visit& visit, const v1::Publish& request, const v1::Manifest& manifest) {
  v1::Receipt first;
  KEYREEL_ASSIGN_OR_RETURN(
      const bool answered,
      FindResponse(visit.transaction, {request.request_id(), Fingerprint(request, manifest)}, first));
  if (answered && !request.dry_run()) return Digests();
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<int64_t> project, ProjectFor(visit, request.name()));
  return FindMissing(visit, project, manifest);
}

}  // namespace

template <typename Work>
auto Library::Transact(Access access, const Work& work) {
  return store_.database().Get(access, [&](Transaction& transaction) {
    // The time is read inside, so that it follows the order of the writes, and only as finely as it is stored.
    return work(Visit{transaction, store_, absl::FromUnixMicros(absl::ToUnixMicros(options_.clock()))});
  });
}

template <typename Work>
auto Library::WriteOnce(const std::string& request_id, const std::string& fingerprint, const Work& work) {
  using Result = std::invoke_result_t<Work, const Visit&>;
  return Transact(Access::kWrite, [&](const Visit& visit) -> Result {
    typename Result::value_type response;
    KEYREEL_ASSIGN_OR_RETURN(const bool answered, FindResponse(visit.transaction, {request_id, fingerprint}, response));
    if (answered) return response;
    KEYREEL_ASSIGN_OR_RETURN(response, work(visit));
    KEYREEL_RETURN_IF_ERROR(AddResponse(visit.transaction, {request_id, fingerprint}, response, visit.now));
    return response;
  });
}

Library::Library(Store& store, LibraryOptions options)
    : store_(store),
      options_(std::move(options)),
      live_feed_(
          [this](const std::string& id) {
            return Transact(Access::kRead, [&](const Visit& visit) { return DescribeId(visit, id); });
          },
          options_.clock) {}

std::unique_ptr<Spool> Library::NewSpool() const { return std::make_unique<Spool>(store_.directory()); }

absl::Status Library::CheckDestination(const v1::Destination& destination, const Spool& spool) const {
  KEYREEL_RETURN_IF_ERROR(ValidateMessage(destination));
  if (destination.has_publish()) {
    KEYREEL_RETURN_IF_ERROR(ParseId(destination.publish().name()).status());
    return ValidateProvenance(destination.publish().provenance());
  }
  if (destination.kind_case() == v1::Destination::KIND_NOT_SET) {
    return Invalid("the upload has no destination. Set publish, preview or live in its first message.");
  }
  return spool.size() > options_.preview_quota ? OverQuota(options_.preview_quota) : ValidateTemporary(destination);
}

absl::StatusOr<std::vector<std::string>> Library::MissingBlobs(const v1::Destination& destination,
                                                               const v1::Manifest& manifest) {
  const std::unique_ptr<Spool> spool = NewSpool();
  KEYREEL_RETURN_IF_ERROR(CheckDestination(destination, *spool));
  KEYREEL_RETURN_IF_ERROR(ValidateUpload(manifest));
  if (!destination.has_publish()) {
    return Transact(Access::kRead, [&](const Visit& visit) { return FindMissing(visit, kTemporaryScope, manifest); });
  }
  const v1::Publish& request = destination.publish();
  if (request.dry_run() && !BindingNeedsKeys(manifest)) return Digests();
  KEYREEL_ASSIGN_OR_RETURN(Digests missing, Transact(Access::kRead, [&](const Visit& visit) {
                             return FindMissing(visit, request, manifest);
                           }));
  if (!missing.empty() && !BindingNeedsKeys(manifest)) {
    v1::Destination rehearsal = destination;
    rehearsal.mutable_publish()->set_dry_run(true);
    KEYREEL_RETURN_IF_ERROR(Commit(rehearsal, manifest, *spool).status());
  }
  return missing;
}

absl::StatusOr<v1::Receipt> Library::Commit(const v1::Destination& destination, v1::Manifest manifest, Spool& spool) {
  KEYREEL_RETURN_IF_ERROR(CheckDestination(destination, spool));
  KEYREEL_RETURN_IF_ERROR(ValidateUpload(manifest));
  if (manifest.has_clip() &&
      manifest.clip().joint_count() != static_cast<uint32_t>(manifest.skeleton().skeleton().joints_size())) {
    return Invalid("an uploaded clip must be on every joint of its skeleton.");
  }
  KeepOnlyContent(manifest);
  if (!destination.has_publish()) {
    if (!manifest.sources().empty()) return Invalid("a temporary ID keeps no source file. Leave it out.");
    KEYREEL_ASSIGN_OR_RETURN(v1::Receipt receipt, Transact(Access::kWrite, [&](const Visit& visit) {
                               return PutTemporaryContent(visit, destination, manifest, spool, options_.preview_quota);
                             }));
    live_feed_.NoteChange(receipt.info().id());
    return receipt;
  }
  const v1::Publish& request = destination.publish();
  const auto publish = [&](const Visit& visit) { return Publish(visit, request, manifest, spool); };
  return request.dry_run() ? Transact(Access::kRehearse, publish)
                           : WriteOnce(request.request_id(), Fingerprint(request, manifest), publish);
}

absl::StatusOr<Resolved> Library::Resolve(absl::string_view id) {
  return Transact(Access::kRead, [&](const Visit& visit) { return ResolveId(visit, id); });
}

absl::StatusOr<std::string> Library::Read(const BlobRow& blob) {
  return Transact(Access::kRead, [&](const Visit& visit) { return ReadBlob(visit.transaction, blob); });
}

absl::Status Library::Pull(const v1::PullRequest& request, absl::FunctionRef<absl::Status(absl::string_view)> send) {
  KEYREEL_ASSIGN_OR_RETURN(const Resolved resolved, Resolve(request.id()));
  absl::flat_hash_map<absl::string_view, const BlobRow*> by_hash;
  for (const auto& [digest, blob] : resolved.blobs) by_hash[blob.hash] = &blob;
  for (const std::string& hash : request.hashes()) {
    const auto blob = by_hash.extract(hash);
    if (!blob) {
      return absl::UnavailableError(absl::StrCat(resolved.response.info().id(),
                                                 " has no such blob, or it was asked for twice. Resolve it again."));
    }
    KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, Read(*blob.mapped()));
    KEYREEL_RETURN_IF_ERROR(send(bytes));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::DescribeResponse> Library::Describe(const v1::DescribeRequest& request) {
  v1::DescribeResponse response;
  KEYREEL_ASSIGN_OR_RETURN(*response.mutable_info(), Transact(Access::kRead, [&](const Visit& visit) {
    return DescribeId(visit, request.id());
  }));
  return response;
}

absl::StatusOr<v1::ListAssetsResponse> Library::ListAssets(const v1::ListAssetsRequest& request) {
  return Transact(Access::kRead, [&](const Visit& visit) { return ListAssetPage(visit, request); });
}

absl::StatusOr<v1::ListVersionsResponse> Library::ListVersions(const v1::ListVersionsRequest& request) {
  return Transact(Access::kRead, [&](const Visit& visit) { return ListVersionPage(visit, request); });
}

absl::StatusOr<v1::RenameResponse> Library::Rename(const v1::RenameRequest& request) {
  KEYREEL_RETURN_IF_ERROR(ValidateMessage(request));
  return WriteOnce(request.request_id(), absl::StrCat("rename\n", request.id(), "\n", request.new_name()),
                   [&](const Visit& visit) { return RenameAssets(visit, request); });
}

absl::StatusOr<v1::RevertResponse> Library::Revert(const v1::RevertRequest& request) {
  KEYREEL_RETURN_IF_ERROR(ValidateMessage(request));
  KEYREEL_RETURN_IF_ERROR(ValidateProvenance(request.provenance()));
  return WriteOnce(request.request_id(), absl::StrCat("revert\n", request.id()),
                   [&](const Visit& visit) { return RevertAsset(visit, request); });
}

absl::Status Library::Sweep() {
  return store_.database().Run(Access::kWrite, [&](Transaction& transaction) {
    KEYREEL_RETURN_IF_ERROR(SweepTemporaries(transaction, options_.clock()));
    return ForgetResponses(transaction, options_.clock() - kRetryWindow);
  });
}

}  // namespace keyreel
