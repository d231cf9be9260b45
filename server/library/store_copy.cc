#include "server/library/store_copy.h"

#include "absl/time/clock.h"
#include "core/model/text.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "server/store/blob_batches.h"
#include "server/store/blob_bytes.h"
#include "server/store/journal.h"
#include "server/store/packs.h"
#include "server/store/table_copy.h"

namespace keyreel {
namespace {

using Access = Database::Access;
using Blobs = std::vector<BlobRow>;

constexpr int kPageRows = 500;
constexpr absl::Duration kProgressPeriod = absl::Seconds(5);

class Copier {
 public:
  Copier(const Store& from, Store& to, absl::FunctionRef<void(const std::string&)> say)
      : from_(from), to_(to), say_(say) {}

  absl::StatusOr<CheckReport> Run() {
    KEYREEL_ASSIGN_OR_RETURN(last_change_, from_.database().Get(Access::kRead, LastJournalId));
    const absl::Status copied = CopyAndCompare();
    // A change may be why a blob was not found.
    KEYREEL_RETURN_IF_ERROR(RequireUnchanged());
    KEYREEL_RETURN_IF_ERROR(copied);
    say_("Verifying the copy");
    CheckReport report = CheckStore(to_);
    KEYREEL_RETURN_IF_ERROR(report.outage);
    if (!report.faults.empty()) {
      return absl::DataLossError(
          absl::StrCat("the copy has ", Counted(report.faults.size(), "fault"),
                       ". Check the original, and copy it to an empty place. The first is: ", report.faults.front()));
    }
    KEYREEL_RETURN_IF_ERROR(RequireUnchanged());
    KEYREEL_RETURN_IF_ERROR(to_.FinishCopy());
    return report;
  }

 private:
  absl::Status RequireUnchanged() const {
    KEYREEL_ASSIGN_OR_RETURN(const int64_t last, from_.database().Get(Access::kRead, LastJournalId));
    if (last == last_change_) return absl::OkStatus();
    return absl::AbortedError("the store changed while it was being copied. Stop its servers, and run this again.");
  }

  absl::Status CopyAndCompare() {
    BlobBatcher batcher([this](Blobs blobs) { return CopyBatch(std::move(blobs)); });
    KEYREEL_RETURN_IF_ERROR(ForEachVersionsBlobs(from_, 0, [&](int64_t scope, const DigestList& digests) {
      KEYREEL_ASSIGN_OR_RETURN(Blobs blobs, FindUncopied(scope, digests));
      return batcher.Add(std::move(blobs));
    }));
    KEYREEL_RETURN_IF_ERROR(batcher.Flush());
    SayProgress();
    say_("Copying the tables");
    KEYREEL_ASSIGN_OR_RETURN(const TableHashes read, from_.database().Get(Access::kRead, [&](Transaction& from) {
      return to_.database().Get(Access::kWrite, [&](Transaction& to) -> absl::StatusOr<TableHashes> {
        KEYREEL_RETURN_IF_ERROR(CopyTemporaryBlobs(from, to));
        return CopyTables(from, to);
      });
    }));
    KEYREEL_ASSIGN_OR_RETURN(const TableHashes written, to_.database().Get(Access::kRead, HashTables));
    for (const auto& [table, hash] : read) {
      if (written.at(table) != hash)
        return absl::DataLossError(absl::StrCat("the copy of the table ", table, " differs."));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Blobs> FindUncopied(int64_t scope, const DigestList& digests) const {
    const auto find = [&](Transaction& transaction) { return FindBlobs(transaction, scope, digests); };
    KEYREEL_ASSIGN_OR_RETURN(const auto there, to_.database().Get(Access::kRead, find));
    KEYREEL_ASSIGN_OR_RETURN(auto here, from_.database().Get(Access::kRead, find));
    Blobs blobs;
    for (size_t index = 0; index < digests.size(); ++index) {
      if (!here[index]) return MissingBlob(std::string(digests[index]));
      if (!there[index]) blobs.push_back(std::move(here[index]->row));
    }
    return blobs;
  }

  absl::StatusOr<LoadedBlob> Load(Transaction& from, BlobRow blob) const {
    KEYREEL_ASSIGN_OR_RETURN(std::string bytes, ReadBlob(from_, from, blob));
    blob.pack.clear();
    blob.pack_offset = 0;
    return LoadedBlob{std::move(blob), std::move(bytes)};
  }

  absl::Status CopyBatch(Blobs rows) {
    std::vector<LoadedBlob> blobs;
    KEYREEL_RETURN_IF_ERROR(from_.database().Run(Access::kRead, [&](Transaction& from) {
      for (BlobRow& row : rows) {
        KEYREEL_ASSIGN_OR_RETURN(blobs.emplace_back(), Load(from, std::move(row)));
      }
      return absl::OkStatus();
    }));
    std::vector<BlobRow*> packed;
    absl::flat_hash_map<const BlobRow*, absl::string_view> bytes;
    for (LoadedBlob& blob : blobs) {
      if (to_.BelongsInPack(blob.row.size)) bytes[packed.emplace_back(&blob.row)] = blob.bytes;
      ++blobs_;
      bytes_ += blob.row.size;
    }
    if (!packed.empty()) {
      KEYREEL_RETURN_IF_ERROR(to_.packs()->Write(
          packed, [&](const BlobRow& row) { return std::string(bytes.at(&row)); }, absl::Now()));
    }
    KEYREEL_RETURN_IF_ERROR(to_.database().Run(Access::kWrite, [&](Transaction& to) { return AddBlobs(to, blobs); }));
    if (absl::Now() >= progress_time_) SayProgress();
    return absl::OkStatus();
  }

  // They come and go without the journal, so they are copied in the same moment as their leases.
  absl::Status CopyTemporaryBlobs(Transaction& from, Transaction& to) const {
    KEYREEL_RETURN_IF_ERROR(RemoveScope(to, kTemporaryScope));
    BlobWriter writer(to);
    for (Blobs page(1); !page.empty();) {
      KEYREEL_ASSIGN_OR_RETURN(page, ListBlobs(from, page.back(), kPageRows));
      std::erase_if(page, [](const BlobRow& blob) { return blob.scope != kTemporaryScope; });
      for (const BlobRow& row : page) {
        KEYREEL_ASSIGN_OR_RETURN(LoadedBlob blob, Load(from, row));
        KEYREEL_RETURN_IF_ERROR(writer.Add(std::move(blob)));
      }
    }
    return writer.Flush();
  }

  void SayProgress() {
    say_(absl::StrCat("Copied ", Counted(blobs_, "blob"), ", ", FormatBytes(bytes_)));
    progress_time_ = absl::Now() + kProgressPeriod;
  }

  const Store& from_;
  Store& to_;
  absl::FunctionRef<void(const std::string&)> say_;
  int64_t last_change_ = 0;
  uint64_t blobs_ = 0;
  uint64_t bytes_ = 0;
  absl::Time progress_time_ = absl::InfinitePast();
};

}  // namespace

absl::StatusOr<CheckReport> CopyStore(const StorePlace& from, const StorePlace& to,
                                      absl::FunctionRef<void(const std::string&)> say) {
  KEYREEL_ASSIGN_OR_RETURN(const auto original, Store::InspectStopped(from));
  const absl::StatusOr<BucketAddress> here = AddressOf(from.bucket);
  const absl::StatusOr<BucketAddress> there = AddressOf(to.bucket);
  if (here.ok() && there.ok() && here->UrlOf("") == there->UrlOf("")) {
    return Invalid("the copy would share the original's prefix, and collect its packs as garbage. Give another.");
  }
  KEYREEL_ASSIGN_OR_RETURN(const auto copy, About("the copy", Store::OpenCopy(to, *original)));
  return Copier(*original, *copy, say).Run();
}

}  // namespace keyreel
