#include "client/sdk/download.h"

#include "core/codec/chunks.h"
#include "core/model/id.h"
#include "core/model/sha256.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

class Downloader {
 public:
  Downloader(const ClientOptions& client, const Connection& connection, const Cache& cache, AssetId id,
             const GetOptions& options)
      : client_(client),
        connection_(connection),
        cache_(cache),
        id_(std::move(id)),
        options_(options),
        call_(client, options.call) {}

  absl::StatusOr<Asset> Run() {
    Asset asset;
    KEYREEL_RETURN_IF_ERROR(call_.Retry([&] {
      absl::Status status = Fetch();
      asset.offline = absl::IsUnavailable(status) && Recall();
      return asset.offline ? absl::OkStatus() : status;
    }));
    KEYREEL_ASSIGN_OR_RETURN(asset.bundle, Assemble(wanted_, [&](const v1::BlobRef& blob) -> absl::StatusOr<Payload> {
                               return payloads_.at(blob.digest());
                             }));
    asset.info = resolved_.info();
    if (!asset.offline) Remember();
    return asset;
  }

  absl::StatusOr<std::vector<SourceFile>> RunForSources() {
    sources_ = true;
    KEYREEL_RETURN_IF_ERROR(call_.Retry([&] { return Fetch(); }));
    if (wanted_.sources().empty()) {
      return absl::NotFoundError(absl::StrCat(resolved_.info().id(), " was uploaded without keeping its source file."));
    }
    const auto shape_of = [&](const v1::BlobRef& blob) { return ShapeOf(payloads_.at(blob.digest())); };
    if (!ValidateShapes(wanted_, shape_of).ok()) return Damaged();
    std::vector<SourceFile> files;
    for (const v1::SourceFile& file : wanted_.sources()) {
      std::string& bytes = files.emplace_back(SourceFile{file.name()}).bytes;
      for (const v1::BlobRef& piece : file.pieces()) bytes += *std::get<ImagePtr>(payloads_.at(piece.digest()));
    }
    return files;
  }

 private:
  absl::Status Fetch() {
    v1::ResolveRequest request;
    request.set_id(id_.ToString());
    request.set_sources(sources_);
    KEYREEL_RETURN_IF_ERROR(connection_.Send(call_, request, resolved_));
    cache_.SetRecord(ServerKey(), resolved_.info().store());
    KEYREEL_RETURN_IF_ERROR(Plan());
    return missing_.empty() ? absl::OkStatus() : Pull();
  }

  // Takes what the cache has of resolved_, and lists the rest in missing_.
  absl::Status Plan() {
    KEYREEL_RETURN_IF_ERROR(VerifyManifest(resolved_.manifest(), resolved_.info()));
    wanted_ = resolved_.manifest();
    if (!options_.mesh) RemoveMesh(wanted_);
    if (sources_) wanted_.clear_clip();
    missing_.clear();
    for (const v1::BlobRef* blob : DistinctBlobRefs(wanted_)) {
      if (payloads_.contains(blob->digest())) continue;
      const std::optional<std::string> bytes = cache_.FindBlob(blob->hash());
      if (!bytes || !Take(*blob, *bytes).ok()) missing_.push_back(blob);
    }
    return absl::OkStatus();
  }

  absl::Status Take(const v1::BlobRef& blob, absl::string_view bytes) {
    absl::StatusOr<Payload> payload = DecodeBlob(bytes);
    if (absl::IsUnimplemented(payload.status())) return About(resolved_.info().id(), payload.status());
    if (!payload.ok() || DigestOf(*payload) != blob.digest()) return Damaged();
    payloads_.emplace(blob.digest(), *std::move(payload));
    return absl::OkStatus();
  }

  absl::Status Damaged() const {
    return absl::DataLossError(absl::StrCat(resolved_.info().id(),
                                            " arrived damaged. Try again, and if that fails, run",
                                            " keyreel-server check on the server."));
  }

  absl::Status Pull() {
    v1::PullRequest request;
    request.set_id(resolved_.info().id());
    Progress progress;
    uint64_t footprint = 0;
    for (const v1::BlobRef* blob : missing_) {
      request.add_hashes(blob->hash());
      progress.total += blob->size();
      footprint += Cache::Footprint(blob->size());
    }
    // Nothing of a temporary ID is written to disk, so nothing of it can outlive its expiry.
    const bool keep = !id_.temporary() && cache_.Reserve(footprint);
    auto next = missing_.begin();
    const auto take = [&](absl::string_view bytes) {
      if (next == missing_.end() || bytes.size() != (*next)->size() || Sha256::Of(bytes) != (*next)->hash()) {
        return Damaged();
      }
      KEYREEL_RETURN_IF_ERROR(Take(**next, bytes));
      if (keep) cache_.AddBlob((*next)->hash(), bytes);
      ++next;
      call_.NoteAnswer();
      return absl::OkStatus();
    };
    ChunkJoiner joiner;
    call_.Report(progress);
    const auto receive = [&](const v1::PullResponse& response) {
      for (const v1::Chunk& chunk : response.chunks()) {
        KEYREEL_RETURN_IF_ERROR(joiner.Add(chunk, take));
        progress.done += chunk.data().size();
      }
      call_.Report(progress);
      return absl::OkStatus();
    };
    KEYREEL_RETURN_IF_ERROR(connection_.Pull(call_, request, receive));
    return next == missing_.end() ? absl::OkStatus() : Damaged();
  }

  std::string ServerKey() const { return "server " + client_.server; }

  static std::string VersionKey(absl::string_view store, absl::string_view id) {
    return absl::StrCat("version ", store, " ", NameKey(id));
  }

  void Remember() const {
    if (id_.temporary()) return;
    const v1::VersionInfo& info = resolved_.info();
    const std::string record = resolved_.SerializeAsString();
    cache_.SetRecord(VersionKey(info.store(), info.id()), record);
    cache_.SetRecord(VersionKey(info.store(), absl::StrCat(info.name(), "@", info.version())), record);
  }

  // Returns whether the cache has all of a pinned version, from the store that was last seen at this address.
  bool Recall() {
    const std::optional<std::string> store = id_.version != 0 ? cache_.FindRecord(ServerKey()) : std::nullopt;
    const std::optional<std::string> record =
        store ? cache_.FindRecord(VersionKey(*store, id_.ToString())) : std::nullopt;
    return record && resolved_.ParseFromString(*record) && Plan().ok() && missing_.empty();
  }

  const ClientOptions& client_;
  const Connection& connection_;
  const Cache& cache_;
  const AssetId id_;
  const GetOptions& options_;
  Call call_;
  bool sources_ = false;

  v1::ResolveResponse resolved_;
  v1::Manifest wanted_;
  std::vector<const v1::BlobRef*> missing_;
  // Kept between attempts, so that a download goes on from where it broke off.
  absl::flat_hash_map<std::string, Payload> payloads_;
};

}  // namespace

absl::StatusOr<Asset> Download(const ClientOptions& client, const Connection& connection, const Cache& cache,
                               absl::string_view id, const GetOptions& options) {
  KEYREEL_ASSIGN_OR_RETURN(AssetId parsed, ParseId(id));
  return Downloader(client, connection, cache, std::move(parsed), options).Run();
}

absl::StatusOr<std::vector<SourceFile>> DownloadSources(const ClientOptions& client, const Connection& connection,
                                                        absl::string_view id, const CallOptions& options) {
  KEYREEL_ASSIGN_OR_RETURN(AssetId parsed, ParseId(id));
  // Sources are large and rarely wanted twice, so they would only push clips out of the cache.
  const Cache no_cache({}, 0);
  return Downloader(client, connection, no_cache, std::move(parsed), {.mesh = false, .call = options}).RunForSources();
}

}  // namespace keyreel
