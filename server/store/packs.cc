#include "server/store/packs.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "core/model/sha256.h"
#include "core/platform/status.h"
#include "server/store/outage.h"
#include "server/store/pack_rows.h"

namespace keyreel {
namespace {

using Access = Database::Access;

constexpr const char* kMarker = "keyreel-store";
constexpr const char* kFolder = "packs/";
constexpr size_t kNameBytes = 16;
constexpr int kPageRows = 500;
constexpr auto kRecentTime = std::chrono::seconds(10);
constexpr uint64_t kRecentBytes = uint64_t{128} << 20;
constexpr size_t kRecentPacks = 1024;

bool IsPackName(absl::string_view name) {
  return name.size() == 2 * kNameBytes && name.find_first_not_of("0123456789abcdef") == absl::string_view::npos;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Packs>> Packs::Open(const BucketOptions& options, Database& database,
                                                   const std::string& secret, Access access) {
  KEYREEL_ASSIGN_OR_RETURN(std::unique_ptr<Bucket> bucket, Bucket::Create(options));
  // Read first, as another server may mark the prefix and fill it meanwhile.
  KEYREEL_ASSIGN_OR_RETURN(const bool packed, database.Get(Access::kRead, HasPackedBlobs));
  const std::string mark = absl::StrCat("keyreel packs 1\n", Hex(HmacSha256(secret, "bucket")), "\n");
  const absl::StatusOr<std::string> found = bucket->Get(kMarker);
  if (!found.ok() && !absl::IsNotFound(found.status())) return found.status();
  if (found.ok() && *found != mark) {
    return absl::FailedPreconditionError("it holds the blobs of another store. Choose another prefix.");
  }
  if (!found.ok() && packed) {
    return absl::FailedPreconditionError(
        "this store's blobs are not there. Give the bucket and prefix that it has used.");
  }
  // Writing it again shows that the key may write.
  if (access == Access::kWrite) KEYREEL_RETURN_IF_ERROR(bucket->Put(kMarker, mark));
  return std::unique_ptr<Packs>(new Packs(std::move(bucket), database));
}

absl::Status Packs::Write(const std::vector<BlobRow*>& blobs,
                          absl::FunctionRef<absl::StatusOr<std::string>(const BlobRow&)> read, absl::Time now) {
  if (blobs.empty()) return absl::OkStatus();
  std::vector<PackRow> packs;
  std::vector<std::vector<BlobRow*>> members;
  for (BlobRow* blob : blobs) {
    if (packs.empty() || packs.back().size + blob->size > kPackBytes) {
      packs.push_back({RandomBytes(kNameBytes)});
      members.emplace_back();
    }
    packs.back().size += blob->size;
    members.back().push_back(blob);
  }
  KEYREEL_RETURN_IF_ERROR(
      database_.Run(Access::kWrite, [&](Transaction& transaction) { return AddPacks(transaction, packs, now); }));
  for (size_t index = 0; index < packs.size(); ++index) {
    std::string content;
    for (const BlobRow* blob : members[index]) {
      KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, read(*blob));
      if (bytes.size() != blob->size) return DamagedBlob(*blob, "is not the size that its row says");
      content += bytes;
    }
    KEYREEL_RETURN_IF_ERROR(bucket_->Put(kFolder + Hex(packs[index].name), content));
    uint64_t offset = 0;
    for (BlobRow* blob : members[index]) {
      blob->pack = packs[index].name;
      blob->pack_offset = std::exchange(offset, offset + blob->size);
    }
  }
  return absl::OkStatus();
}

Packs::Content Packs::FindRecent(const std::string& name) {
  const std::lock_guard lock(mutex_);
  while (!recent_.empty() && (recent_bytes_ > kRecentBytes || recent_.size() > kRecentPacks ||
                              recent_.back().fetched + kRecentTime < Clock::now())) {
    recent_bytes_ -= recent_.back().content->size();
    recent_.pop_back();
  }
  const auto found = std::find_if(recent_.begin(), recent_.end(), [&](const Recent& it) { return it.name == name; });
  return found == recent_.end() ? nullptr : found->content;
}

absl::StatusOr<Packs::Content> Packs::Fetch(const std::string& name) {
  if (Content recent = FindRecent(name)) return recent;
  KEYREEL_ASSIGN_OR_RETURN(std::string bytes, bucket_->Get(kFolder + Hex(name)));
  Content content = std::make_shared<const std::string>(std::move(bytes));
  if (content->size() <= kPackBytes) {
    const std::lock_guard lock(mutex_);
    recent_.push_front({name, content, Clock::now()});
    recent_bytes_ += content->size();
  }
  return content;
}

absl::StatusOr<std::string> Packs::Read(const BlobRow& blob) {
  const absl::StatusOr<Content> content = Fetch(blob.pack);
  if (content.ok()) return (*content)->substr(std::min<uint64_t>(blob.pack_offset, (*content)->size()), blob.size);
  if (!absl::IsNotFound(content.status())) return content.status();
  // A service that is starting, or has lost a volume, may deny having anything.
  if (!bucket_->Get(kMarker).ok()) return Outage("its bucket", "it seems to be empty");
  return DamagedBlob(blob, absl::StrCat("is in ", kFolder, Hex(blob.pack), ", which the bucket lacks"));
}

absl::Status Packs::RemoveAll(const std::vector<std::string>& names, absl::FunctionRef<absl::Status()> go_on) {
  for (const std::string& name : names) {
    KEYREEL_RETURN_IF_ERROR(go_on());
    KEYREEL_RETURN_IF_ERROR(bucket_->Remove(kFolder + Hex(name)));
  }
  return go_on();
}

absl::Status Packs::Collect(absl::Time now, absl::Time before, absl::FunctionRef<absl::Status()> go_on) {
  for (std::vector<PackRow> page(1); !page.empty();) {
    KEYREEL_ASSIGN_OR_RETURN(page, database_.Get(Access::kRead, [&](Transaction& transaction) {
      return ListPacks(transaction, page.back().name, kPageRows);
    }));
    std::vector<std::string> unused;
    for (const PackRow& pack : page) {
      if (pack.used == 0) unused.push_back(pack.name);
    }
    KEYREEL_ASSIGN_OR_RETURN(const auto retired, database_.Get(Access::kWrite, [&](Transaction& transaction) {
      return RetirePacks(transaction, unused, now, before);
    }));
    KEYREEL_RETURN_IF_ERROR(RemoveAll(retired, go_on));
  }
  // What an interrupted collection left, or was written after the backup that this store was restored from, is
  // unused from now.
  return bucket_->List(kFolder, [&](const std::vector<std::string>& names) {
    std::vector<PackRow> packs;
    for (const std::string& name : names) {
      if (IsPackName(name)) packs.push_back({absl::HexStringToBytes(name)});
    }
    KEYREEL_RETURN_IF_ERROR(go_on());
    return database_.Run(Access::kWrite, [&](Transaction& transaction) { return AddPacks(transaction, packs, now); });
  });
}

}  // namespace keyreel
