#include "server/library/resumable_upload.h"

#include <optional>

#include "core/platform/status.h"
#include "server/store/arrivals.h"
#include "server/store/batch.h"

namespace keyreel {
namespace {

// The most of an upload that a crash of the server loses. A quicker one is written to the store only once.
constexpr absl::Duration kKeepPeriod = absl::Seconds(2);
constexpr absl::Duration kLife = absl::Hours(24);

}  // namespace

ResumableUpload::ResumableUpload(Library& library, const Caller& caller)
    : library_(library), caller_(caller), spool_(library.NewSpool()), keep_time_(library.now() + kKeepPeriod) {}

std::vector<std::string> ResumableUpload::Resume(const std::vector<std::string>& missing) {
  if (missing.empty()) return missing;
  const int64_t user = caller_.token.user;
  const absl::StatusOr<bool> any =
      library_.Read(caller_, [&](const Visit& visit) { return HasArrivals(visit.transaction, user); });
  if (!any.value_or(false)) return missing;
  std::vector<std::string> wanted;
  for (const std::string& digest : missing) {
    const std::optional<std::string> bytes =
        library_
            .Read(caller_, [&](const Visit& visit) { return FindArrival(visit.transaction, user, digest, visit.now); })
            .value_or(std::nullopt);
    if (bytes && spool_->AddCoded(*bytes, digest).ok()) {
      kept_.push_back({digest, bytes->size()});
    } else {
      wanted.push_back(digest);
    }
  }
  keep_time_ = library_.now() + kKeepPeriod;
  return wanted;
}

absl::Status ResumableUpload::Add(absl::string_view bytes, const std::string& digest) {
  KEYREEL_RETURN_IF_ERROR(spool_->AddCoded(bytes, digest));
  unkept_.push_back(digest);
  if (library_.now() >= keep_time_) Keep();
  return absl::OkStatus();
}

absl::StatusOr<bool> ResumableUpload::KeepSome(const Visit& visit) {
  const int64_t user = caller_.token.user;
  KEYREEL_ASSIGN_OR_RETURN(const ArrivalBytes before, MeasureArrivals(visit.transaction, user));
  const uint64_t quota = library_.options().resume_quota;
  for (Batch batch; !unkept_.empty() && !batch.full(); unkept_.pop_front()) {
    KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, spool_->Coded(unkept_.front()));
    batch.Add(bytes.size() + kArrivalOverhead);
    if (before.all + batch.bytes > quota || before.own + batch.bytes > quota / 2) return false;
    KEYREEL_RETURN_IF_ERROR(PutArrival(visit.transaction, user, unkept_.front(), bytes, visit.now + kLife));
    kept_.push_back({unkept_.front(), bytes.size()});
  }
  return true;
}

void ResumableUpload::Keep() {
  while (!unkept_.empty()) {
    if (!library_.Write(caller_, [&](const Visit& visit) { return KeepSome(visit); }).value_or(false)) unkept_.clear();
  }
  keep_time_ = library_.now() + kKeepPeriod;
}

absl::StatusOr<bool> ResumableUpload::DiscardSome(Transaction& transaction) {
  for (Batch batch; !kept_.empty() && !batch.full(); kept_.pop_back()) {
    KEYREEL_RETURN_IF_ERROR(RemoveArrival(transaction, caller_.token.user, kept_.back().digest));
    batch.Add(kept_.back().size);
  }
  return true;
}

void ResumableUpload::Discard() {
  while (!kept_.empty()) {
    if (!library_.Write(caller_, [&](const Visit& visit) { return DiscardSome(visit.transaction); }).ok()) return;
  }
}

}  // namespace keyreel
