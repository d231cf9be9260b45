#include "server/library/garbage.h"

#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "core/model/manifest.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/journal.h"
#include "server/store/batch.h"
#include "server/store/collection.h"
#include "server/store/packs.h"
#include "server/store/repacking.h"

namespace keyreel {
namespace {

constexpr int kVersionsAtOnce = 100;
constexpr int kBlobsListed = 5000;

// Marks what versions have, from reads that hold up nobody, and then sweeps the rest. The store notes each version that
// is written meanwhile, and a transaction removes blobs only once it has marked all of those. An upload that was told
// not to send a blob that is then removed gets UNAVAILABLE, and sends it when it tries again.
class Collector {
 public:
  Collector(Library& library, const Caller& caller, Stream& stream)
      : library_(library), caller_(caller), stream_(stream) {}

  absl::Status Run() {
    KEYREEL_ASSIGN_OR_RETURN(id_, library_.Write(caller_, [](const Visit& visit) -> absl::StatusOr<int64_t> {
      KEYREEL_RETURN_IF_ERROR(RequireServerAdmin(visit.caller, "collect garbage"));
      return BeginCollection(visit.transaction);
    }));
    absl::Status status = MarkAll();
    if (status.ok()) status = SweepAll();
    if (status.ok()) status = TendBucket();
    status.Update(library_.Write(caller_, [&](const Visit& visit) { return End(visit); }).status());
    return status.ok() ? stream_.Write(freed_) : status;
  }

 private:
  // Two blobs with one key only keep garbage, and until the next run of the server at most.
  static size_t KeyOf(int64_t scope, absl::string_view digest) {
    return absl::Hash<std::pair<int64_t, absl::string_view>>()({scope, digest});
  }

  bool IsGarbage(const BlobRow& blob) const { return !marked_.contains(KeyOf(blob.scope, blob.digest)); }

  absl::Status Mark(Transaction& transaction, const std::vector<Pin>& pins) {
    for (const Pin pin : pins) {
      KEYREEL_ASSIGN_OR_RETURN(const std::optional<VersionRow> row, FindVersion(transaction, pin));
      if (!row) continue;
      KEYREEL_ASSIGN_OR_RETURN(const v1::Manifest manifest, GetManifest(transaction, pin));
      for (const v1::BlobRef* blob : BlobRefs(manifest)) marked_.insert(KeyOf(row->asset.project, blob->digest()));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Pin> MarkAfter(Transaction& transaction, Pin after) {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<Pin> pins, ListPinsAfter(transaction, after, kVersionsAtOnce));
    KEYREEL_RETURN_IF_ERROR(Mark(transaction, pins));
    return pins.empty() ? Pin{} : pins.back();
  }

  absl::Status MarkAll() {
    Pin last;
    do {
      KEYREEL_ASSIGN_OR_RETURN(
          last, library_.Read(caller_, [&](const Visit& visit) { return MarkAfter(visit.transaction, last); }));
      KEYREEL_RETURN_IF_ERROR(stream_.Write(freed_));
    } while (last);
    return absl::OkStatus();
  }

  absl::StatusOr<Batch> RemoveSome(Transaction& transaction, std::deque<BlobRow>& suspects) {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<Pin> written, TakeUnmarked(transaction, id_, kVersionsAtOnce));
    KEYREEL_RETURN_IF_ERROR(Mark(transaction, written));
    Batch batch;
    if (written.size() >= kVersionsAtOnce) return batch;
    for (; !suspects.empty() && !batch.full(); suspects.pop_front()) {
      if (!IsGarbage(suspects.front())) continue;
      KEYREEL_RETURN_IF_ERROR(RemoveBlob(transaction, suspects.front()));
      batch.Add(suspects.front().size);
    }
    return batch;
  }

  absl::Status SweepAll() {
    // Temporary IDs have leases on their blobs, and a sweep of their own.
    std::vector<BlobRow> page = {{.scope = kTemporaryScope + 1}};
    while (!page.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(page, library_.Read(caller_, [&](const Visit& visit) {
        return ListBlobs(visit.transaction, page.back(), kBlobsListed);
      }));
      std::deque<BlobRow> suspects;
      for (const BlobRow& blob : page) {
        if (IsGarbage(blob)) suspects.push_back(blob);
      }
      while (!suspects.empty()) {
        KEYREEL_RETURN_IF_ERROR(stream_.Write(freed_));
        KEYREEL_ASSIGN_OR_RETURN(const Batch removed, library_.Write(caller_, [&](const Visit& visit) {
          return RemoveSome(visit.transaction, suspects);
        }));
        freed_.set_blobs(freed_.blobs() + removed.rows);
        freed_.set_bytes(freed_.bytes() + removed.bytes);
      }
    }
    return absl::OkStatus();
  }

  absl::Status TendBucket() {
    const Store& store = library_.store();
    if (store.packs() == nullptr) return absl::OkStatus();
    const absl::Time now = library_.now();
    const auto go_on = [&] { return stream_.Write(freed_); };
    absl::Status status = PackLooseBlobs(store, 0, now, go_on);
    status.Update(CompactPacks(store, now, go_on));
    // A damaged blob stops only the steps that would have moved it.
    status.Update(store.packs()->Collect(library_.now(), now - library_.options().keep_packs, go_on));
    return status;
  }

  absl::StatusOr<bool> End(const Visit& visit) const {
    KEYREEL_RETURN_IF_ERROR(EndCollection(visit.transaction, id_));
    KEYREEL_RETURN_IF_ERROR(RecordWide(visit, v1::ACTION_GARBAGE_COLLECTED, 0, "",
                                       Counted(freed_.blobs(), "blob") + ", " + FormatBytes(freed_.bytes())));
    return true;
  }

  Library& library_;
  const Caller& caller_;
  Stream& stream_;
  int64_t id_ = 0;
  absl::flat_hash_set<size_t> marked_;
  v1::CollectGarbageResponse freed_;
};

}  // namespace

absl::Status CollectGarbage(Library& library, const Caller& caller, const v1::CollectGarbageRequest& /*request*/,
                            Stream& stream) {
  return Collector(library, caller, stream).Run();
}

}  // namespace keyreel
