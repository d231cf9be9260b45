#include "client/sdk/download.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "client/sdk/fetch_records.h"
#include "core/codec/chunks.h"
#include "core/codec/patch.h"
#include "core/model/id.h"
#include "core/model/manifest.h"
#include "core/model/retry_status.h"
#include "core/model/sha256.h"
#include "core/platform/status.h"
#include "keyreel/v1/fetch_service.pb.h"

namespace keyreel {
namespace {

constexpr size_t kLargestBatch = 256;

class Downloader {
 public:
  Downloader(const Channels& channels, AssetId id, const GetOptions& options, const Call& call)
      : channels_(channels),
        id_(std::move(id)),
        options_(options),
        records_(channels.cache, channels.client.server, options.platform),
        call_(call),
        kept_(records_.Nearest(id_)) {}

  v1::FetchRequest Request() const {
    v1::FetchRequest request;
    request.set_id(id_.ToString());
    request.set_platform(options_.platform);
    if (kept_) {
      request.set_tag(kept_->tag());
      request.set_held(kept_->resolved().info().id());
      request.set_accept_patch(true);
    }
    return request;
  }

  // `answer` is what a batch gave for Request, if one did.
  absl::StatusOr<Downloaded> Run(std::optional<v1::FetchResponse> answer = std::nullopt) {
    bool offline = false;
    KEYREEL_RETURN_IF_ERROR(call_.Retry([&] {
      absl::Status status = Fetch(std::exchange(answer, std::nullopt));
      offline = absl::IsUnavailable(status) && !IsStillCooking(status) && Recall();
      return offline ? absl::OkStatus() : status;
    }));
    if (!offline) records_.Remember(id_, reply_);
    return Finish(offline);
  }

  // For when a batch has failed.
  absl::StatusOr<Downloaded> RunFromCache(const absl::Status& failure) {
    return absl::IsUnavailable(failure) && Recall() ? Finish(true) : failure;
  }

  absl::StatusOr<std::vector<SourceFile>> RunForSources() {
    v1::ResolveRequest request;
    request.set_id(id_.ToString());
    request.set_sources(true);
    v1::Manifest sources;
    KEYREEL_RETURN_IF_ERROR(call_.Retry([&] {
      absl::Status status = channels_.connection.Send(call_, request, *reply_.mutable_resolved());
      if (status.ok()) status = VerifyManifest(reply_.resolved());
      if (!status.ok()) return status;
      *sources.mutable_sources() = manifest().sources();
      return Collect(DistinctBlobRefs(sources), {});
    }));
    if (sources.sources().empty()) {
      return absl::NotFoundError(absl::StrCat(info().id(), " was uploaded without keeping its source file."));
    }
    const auto shape_of = [&](const v1::BlobRef& blob) { return ShapeOf(payloads_.at(blob.digest())); };
    if (!ValidateShapes(sources, shape_of).ok()) return Damaged();
    std::vector<SourceFile> files;
    for (const v1::SourceFile& file : sources.sources()) {
      std::string& bytes = files.emplace_back(SourceFile{file.name()}).bytes;
      for (const v1::BlobRef& piece : file.pieces()) bytes += *std::get<ImagePtr>(payloads_.at(piece.digest()));
    }
    return files;
  }

 private:
  using Refs = std::vector<const v1::BlobRef*>;
  // The blobs that came with the manifest, by digest.
  using Enclosed = absl::flat_hash_map<absl::string_view, absl::string_view>;

  const v1::VersionInfo& info() const { return reply_.resolved().info(); }
  const v1::Manifest& manifest() const { return reply_.resolved().manifest(); }

  absl::StatusOr<Downloaded> Finish(bool offline) {
    v1::Manifest& whole = *reply_.mutable_resolved()->mutable_manifest();
    Downloaded result{.asset = {.offline = offline},
                      .joint_count = whole.clip().joint_count() + whole.composition().joint_count(),
                      .mesh_digest = whole.clip().mesh_digest()};
    if (!options_.mesh) RemoveMesh(whole);
    const auto load = [&](const v1::BlobRef& blob) -> absl::StatusOr<Payload> { return payloads_.at(blob.digest()); };
    KEYREEL_ASSIGN_OR_RETURN(result.asset.bundle, AssembleValid(whole, load));
    result.asset.info = std::move(*reply_.mutable_resolved()->mutable_info());
    return result;
  }

  Refs Wanted() const {
    if (options_.mesh || !manifest().has_mesh()) return DistinctBlobRefs(manifest());
    Refs refs = BlobRefs(manifest());
    refs.erase(refs.begin(), refs.begin() + manifest().mesh().geometries_size() + manifest().mesh().images_size());
    absl::flat_hash_set<absl::string_view> seen;
    std::erase_if(refs, [&](const v1::BlobRef* ref) { return !seen.insert(ref->digest()).second; });
    return refs;
  }

  // Gives false if what was kept is not the base of the answer's patch.
  bool Unpatch(v1::FetchResponse& answer) const {
    const std::optional<std::string> bytes = ApplyPatch(kept_->resolved().SerializeAsString(), answer.patch());
    answer.clear_patch();
    return bytes && answer.mutable_resolved()->ParseFromString(*bytes);
  }

  absl::Status Fetch(std::optional<v1::FetchResponse> answer) {
    if (!answer) KEYREEL_RETURN_IF_ERROR(channels_.connection.Send(call_, Request(), answer.emplace()));
    if (kept_ && !answer->patch().empty() && !Unpatch(*answer)) {
      kept_.reset();
      return Fetch(std::nullopt);
    }
    if (answer->error_code() != 0)
      return {static_cast<absl::StatusCode>(answer->error_code()), answer->error_message()};
    google::protobuf::RepeatedPtrField<std::string> blobs;
    blobs.Swap(answer->mutable_blobs());
    reply_ = answer->not_modified() && kept_ ? *kept_ : *std::move(answer);
    KEYREEL_RETURN_IF_ERROR(VerifyManifest(reply_.resolved()));
    records_.NoteStore(info().store());
    const Refs all = DistinctBlobRefs(manifest());
    Enclosed enclosed(blobs.size());
    for (int index = 0; index < std::min(blobs.size(), static_cast<int>(all.size())); ++index) {
      if (!blobs[index].empty()) enclosed.emplace(all[index]->digest(), blobs[index]);
    }
    return Collect(Wanted(), enclosed);
  }

  // Returns whether the cache has all of a pinned version.
  bool Recall() {
    std::optional<v1::FetchResponse> record = records_.Exact(id_);
    if (!record || !VerifyManifest(record->resolved()).ok()) return false;
    reply_ = *std::move(record);
    const Refs wanted = Wanted();
    return std::all_of(wanted.begin(), wanted.end(), [&](const v1::BlobRef* blob) { return Have(*blob); });
  }

  bool Have(const v1::BlobRef& blob) {
    if (payloads_.contains(blob.digest())) return true;
    const std::optional<std::string> bytes = channels_.cache.FindBlob(blob.hash());
    return bytes && Decode(blob, *bytes).ok();
  }

  absl::Status Decode(const v1::BlobRef& blob, absl::string_view bytes) {
    absl::StatusOr<Payload> payload = DecodeBlob(bytes);
    if (absl::IsUnimplemented(payload.status())) return About(info().id(), payload.status());
    if (!payload.ok() || DigestOf(*payload) != blob.digest()) return Damaged();
    payloads_.emplace(blob.digest(), *std::move(payload));
    return absl::OkStatus();
  }

  absl::Status Damaged() const {
    return absl::DataLossError(absl::StrCat(info().id(), " arrived damaged. Try again, and if that fails, run",
                                            " keyreel-server check on the server."));
  }

  // Takes each blob from the reply or the cache, and pulls the rest.
  absl::Status Collect(const Refs& wanted, const Enclosed& enclosed) {
    Refs arrived;
    Refs missing;
    uint64_t footprint = 0;
    progress_ = {};
    payloads_.reserve(wanted.size());
    for (const v1::BlobRef* blob : wanted) {
      const bool here = enclosed.contains(blob->digest()) && !payloads_.contains(blob->digest());
      if (!here && Have(*blob)) continue;
      (here ? arrived : missing).push_back(blob);
      progress_.total += blob->size();
      footprint += Cache::Footprint(blob->size());
    }
    if (footprint == 0) return absl::OkStatus();
    // Nothing of a temporary ID is written to disk, so nothing of it can outlive its expiry.
    keep_ = !id_.temporary() && channels_.cache.Reserve(footprint);
    call_.Report(progress_);
    for (const v1::BlobRef* blob : arrived) {
      KEYREEL_RETURN_IF_ERROR(Receive(*blob, enclosed.at(blob->digest())));
      progress_.done += blob->size();
    }
    if (!arrived.empty()) call_.Report(progress_);
    return missing.empty() ? absl::OkStatus() : Pull(missing);
  }

  absl::Status Receive(const v1::BlobRef& blob, absl::string_view bytes) {
    // The digest vouches for the content. The hash matters only as the name of a file in the cache.
    if (bytes.size() != blob.size() || (keep_ && Sha256::Of(bytes) != blob.hash())) return Damaged();
    KEYREEL_RETURN_IF_ERROR(Decode(blob, bytes));
    if (keep_) channels_.cache.AddBlob(blob.hash(), bytes);
    call_.NoteAnswer();
    return absl::OkStatus();
  }

  absl::Status Pull(const Refs& missing) {
    v1::PullRequest request;
    request.set_id(info().id());
    request.set_platform(options_.platform);
    for (const v1::BlobRef* blob : missing) request.add_hashes(blob->hash());
    auto next = missing.begin();
    const auto take = [&](absl::string_view bytes) {
      return next == missing.end() ? Damaged() : Receive(**next++, bytes);
    };
    ChunkJoiner joiner;
    const auto receive = [&](const v1::PullResponse& response) {
      for (const v1::Chunk& chunk : response.chunks()) {
        KEYREEL_RETURN_IF_ERROR(joiner.Add(chunk, take));
        progress_.done += chunk.data().size();
      }
      call_.Report(progress_);
      return absl::OkStatus();
    };
    KEYREEL_RETURN_IF_ERROR(channels_.connection.Receive<v1::PullResponse>(call_, request, receive));
    return next == missing.end() ? absl::OkStatus() : Damaged();
  }

  const Channels& channels_;
  const AssetId id_;
  const GetOptions& options_;
  FetchRecords records_;
  Call call_;
  // What the server is told that the cache has.
  std::optional<v1::FetchResponse> kept_;

  // Without its blobs.
  v1::FetchResponse reply_;
  Progress progress_;
  bool keep_ = false;
  // Kept between attempts, so that a download goes on from where it broke off.
  absl::flat_hash_map<std::string, Payload> payloads_;
};

absl::StatusOr<Asset> AssetOf(absl::StatusOr<Downloaded> downloaded) {
  if (!downloaded.ok()) return downloaded.status();
  return std::move(downloaded->asset);
}

}  // namespace

absl::StatusOr<Downloaded> Download(const Channels& channels, absl::string_view id, const GetOptions& options) {
  KEYREEL_ASSIGN_OR_RETURN(AssetId parsed, ParseId(id));
  return Downloader(channels, std::move(parsed), options, Call(channels.client, options.call)).Run();
}

std::vector<absl::StatusOr<Asset>> DownloadMany(const Channels& channels, absl::Span<const std::string> ids,
                                                const GetOptions& options) {
  std::vector<absl::StatusOr<Asset>> results(ids.size());
  Call call(channels.client, options.call);
  std::deque<std::pair<size_t, Downloader>> waiting;
  for (size_t next = 0; next < ids.size() || !waiting.empty();) {
    for (; next < ids.size() && waiting.size() < kLargestBatch; ++next) {
      absl::StatusOr<AssetId> id = ParseId(ids[next]);
      if (id.ok()) {
        waiting.emplace_back(next, Downloader(channels, *std::move(id), options, call));
      } else {
        results[next] = id.status();
      }
    }
    if (waiting.empty()) break;
    v1::FetchBatchRequest request;
    for (const auto& [index, downloader] : waiting) *request.add_requests() = downloader.Request();
    v1::FetchBatchResponse response;
    absl::Status status = call.Retry([&] { return channels.connection.Send(call, request, response); });
    if (status.ok() && response.responses().empty()) status = absl::InternalError("the server's batch was empty.");
    if (status.ok()) call.NoteAnswer();
    for (int answered = 0; !waiting.empty() && (!status.ok() || answered < response.responses_size()); ++answered) {
      auto& [index, downloader] = waiting.front();
      results[index] = AssetOf(status.ok() ? downloader.Run(std::move(*response.mutable_responses(answered)))
                                           : downloader.RunFromCache(status));
      waiting.pop_front();
    }
  }
  return results;
}

absl::StatusOr<std::vector<SourceFile>> DownloadSources(const Channels& channels, absl::string_view id,
                                                        const CallOptions& options) {
  KEYREEL_ASSIGN_OR_RETURN(AssetId parsed, ParseId(id));
  // Sources are large and rarely wanted twice, so they would only push clips out of the cache.
  const Cache no_cache({}, 0);
  return Downloader({channels.client, channels.connection, no_cache}, std::move(parsed), {},
                    Call(channels.client, options))
      .RunForSources();
}

}  // namespace keyreel
