#include "client/cli/bulk_run.h"

#include "absl/strings/str_join.h"
#include "client/workflow/shipment.h"
#include "core/platform/process.h"

namespace keyreel {
namespace {

bool Interrupted() { return WaitForStopSignal(absl::ZeroDuration()); }

}  // namespace

void DefineJobs(Flags& flags, std::optional<uint32_t>& jobs) {
  flags.Count("-j,--jobs", jobs, "Of many, the most to work on at once (default enough for every core)");
}

void BulkRun::Expect(size_t count) {
  if (!std::exchange(started_, true)) HoldStopSignals();
  expected_ += count;
}

Batch BulkRun::BatchOf(size_t count, std::optional<uint32_t> jobs) const {
  return {count, jobs.value_or(0), started_ ? Interrupted : nullptr};
}

void BulkRun::Step() { console_.ShowCount(++done_, expected_); }

void BulkRun::Fail(const std::string& item, const absl::Status& status) {
  console_.Error(status);
  stopped_ = stopped_ || StopsShipping(status);
  only_conflicts_ = only_conflicts_ && absl::IsAborted(status);
  failures_.push_back({{"name", item}, {"message", std::string(status.message())}});
}

bool BulkRun::stopped() const { return stopped_ || (started_ && Interrupted()); }

Json BulkRun::WithFailures(Json result) const {
  result["failed"] = failures_;
  result["untried"] = expected_ - done_;
  return result;
}

absl::Status BulkRun::Finish() const {
  std::vector<std::string> counts;
  size_t all = failures_.size();
  for (const auto& [outcome, count] : outcomes_) {
    counts.push_back(absl::StrCat(count, " ", outcome));
    all += count;
  }
  if (started_ && !counts.empty()) console_.Note(absl::StrJoin(counts, ", ") + ".");
  if (done_ < expected_) {
    return absl::UnknownError(absl::StrCat(stopped_ || !Interrupted() ? "it could not go on" : "it was interrupted",
                                           ", so ", expected_ - done_, " of ", expected_, " were not tried",
                                           failed() ? absl::StrCat(", and ", failures_.size(), " failed") : "",
                                           ". Run this again: what is done will be unchanged."));
  }
  if (!failed()) return absl::OkStatus();
  return {only_conflicts_ && !started_ ? absl::StatusCode::kAborted : absl::StatusCode::kUnknown,
          absl::StrCat(failures_.size(), " of ", all,
                       " failed. Mend them and run this again: the rest will be unchanged.")};
}

}  // namespace keyreel
