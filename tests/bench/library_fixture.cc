#include "tests/bench/library_fixture.h"

#include <algorithm>
#include <random>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "core/model/manifest.h"
#include "server/library/publish.h"
#include "server/library/version_writer.h"
#include "server/store/repacking.h"
#include "tests/support/matchers.h"

namespace keyreel {

FilledLibrary::FilledLibrary(int clips, int distinct, int joints, size_t bytes, const StorePlace& place)
    : store_(Must(Store::Open({directory_.path(), place.postgres, place.bucket}))) {
  const size_t keys = KeysFor(joints, bytes);
  // One transaction, as a commit for each would take most of the run.
  Must(store_->database().Run(Database::Access::kWrite, [&](Transaction& transaction) {
    Traces traces;
    const Caller caller = Caller::Operator();
    const Visit visit{transaction, *store_, absl::Now(), caller, traces};
    std::vector<Draft> drafts;
    for (int clip = 0; clip < clips; ++clip) {
      v1::Publish request;
      request.set_name(absl::StrFormat("bench/%03d/%06d", clip % 997, clip));
      if (clip < distinct) {
        const Parcel parcel = Split(Sway(joints, keys, clip));
        Spool spool(*store_);
        for (const auto& [digest, payload] : parcel.payloads) Must(spool.Add(payload));
        const VersionRow row =
            Must(LookUpVersion(visit, Must(Publish(visit, request, parcel.manifest, spool)).info().id()));
        drafts.push_back({row, Must(GetManifest(transaction, row.pin()))});
        ids_.push_back(VersionId(row.asset.id, 0));
        continue;
      }
      Draft draft = drafts[clip % distinct];
      draft.row.asset = Must(AddAsset(transaction, request.name(), v1::ASSET_TYPE_CLIP));
      ids_.push_back(
          VersionId(Must(VersionWriter(visit, request.provenance(), nullptr).Add(std::move(draft))).asset.id, 0));
    }
    return absl::OkStatus();
  }));
  // As PostgreSQL would by itself within a minute.
  if (!place.postgres.url.empty())
    Must(store_->database().Run(Database::Access::kWrite,
                                [](Transaction& it) { return it.Run("ANALYZE assets, versions, blobs, search", {}); }));
  Must(PackLooseBlobs(*store_, 0, absl::Now(), [] { return absl::OkStatus(); }));
  std::shuffle(ids_.begin(), ids_.end(), std::mt19937(1));
}

std::string FilledLibrary::Serve(uint64_t cache_bytes) {
  libraries_.push_back(std::make_unique<Library>(
      *store_, LibraryOptions{.cache_bytes = cache_bytes, .limits = {.calls_per_second = 1000000}}));
  servers_.push_back(Must(GrpcServer::Start(*libraries_.back(), "127.0.0.1", 0)));
  return servers_.back()->address();
}

}  // namespace keyreel
