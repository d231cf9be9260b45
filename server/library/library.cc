#include "server/library/library.h"

#include "core/platform/status.h"
#include "server/store/arrivals.h"
#include "server/store/requests.h"

namespace keyreel {
namespace {

constexpr absl::Duration kRetryWindow = absl::Hours(24);

}  // namespace

Library::Library(Store& store, LibraryOptions options)
    : store_(store),
      options_(std::move(options)),
      gate_(options_.limits, options_.clock),
      replies_(options_.cache_bytes),
      cookery_(store.database(), options_.cook_quota),
      feeds_(*this) {
  // After a failure the gate stays shut, and Sweep tries again.
  gate_.Load(store_.database()).IgnoreError();
}

absl::Status Library::Transact(Database::Access access, const Caller& caller,
                               absl::FunctionRef<absl::Status(const Visit&)> work) {
  Traces traces;
  absl::Status status = store_.database().Run(access, [&](Transaction& transaction) {
    // An upload may have begun long before, with a token or a role that has gone since.
    CallerPtr renewed;
    if (access == Database::Access::kWrite && caller.signed_in()) {
      KEYREEL_ASSIGN_OR_RETURN(renewed, gate_.Renew(std::make_shared<const Caller>(caller)));
    }
    // The time is read inside, so that it follows the order of the writes, and only as finely as it is stored.
    return work({transaction, store_, absl::FromUnixMicros(absl::ToUnixMicros(now())), renewed ? *renewed : caller,
                 traces, review_url_});
  });
  if (access != Database::Access::kWrite) return status;
  // Also after a failure, as a commit that reports one may still have happened.
  if (traces.any_asset) replies_.NoteChangeToAll();
  if (!traces.assets.empty()) replies_.NoteChanges(traces.assets);
  if (traces.access) gate_.Load(store_.database()).IgnoreError();
  if (traces.journal) feeds_.NoteJournalChange();
  return status;
}

absl::Status Library::Once(const Visit& visit, const std::string& request_id, const std::string& fingerprint,
                           google::protobuf::Message& response, absl::FunctionRef<absl::Status()> fill) {
  const Request request{request_id, fingerprint, visit.caller.token.user};
  KEYREEL_ASSIGN_OR_RETURN(const bool answered, FindResponse(visit.transaction, request, response));
  if (answered) return absl::OkStatus();
  KEYREEL_RETURN_IF_ERROR(fill());
  return AddResponse(visit.transaction, request, response, visit.now);
}

absl::Status Library::Sweep() {
  cookery_.Sweep();
  gate_.Sweep();
  if (!gate_.loaded()) KEYREEL_RETURN_IF_ERROR(gate_.Load(store_.database()));
  const auto sweep_arrivals = [&](Transaction& transaction) { return SweepArrivals(transaction, now()); };
  for (bool more = true; more;) {
    KEYREEL_ASSIGN_OR_RETURN(more, store_.database().Get(Database::Access::kWrite, sweep_arrivals));
  }
  return store_.database().Run(Database::Access::kWrite, [&](Transaction& transaction) {
    KEYREEL_RETURN_IF_ERROR(SweepTemporaries(transaction, now()));
    return ForgetResponses(transaction, now() - kRetryWindow);
  });
}

}  // namespace keyreel
