#include "server/library/library.h"

#include "core/platform/status.h"
#include "server/store/arrivals.h"
#include "server/store/packs.h"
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
      cookery_(store, options_.cook_quota),
      feeds_(*this) {
  // After a failure the gate stays shut, and Sweep tries again.
  gate_.Load(store_.database()).IgnoreError();
  if (Database* lookout = store.lookout()) {
    peers_ =
        std::make_unique<Peers>(*lookout, [this, lookout](const Notice& notice) { return Apply(notice, *lookout); });
  }
}

absl::StatusOr<Gate::Pass> Library::Admit(const Credentials& credentials, Gate::Kind kind) {
  KEYREEL_RETURN_IF_ERROR(CatchUp());
  return gate_.Admit(credentials, kind);
}

absl::Status Library::Readiness() {
  if (draining_) return absl::UnavailableError("the server is stopping.");
  KEYREEL_RETURN_IF_ERROR(CatchUp());
  return gate_.loaded() ? absl::OkStatus() : absl::UnavailableError("the server cannot read its store.");
}

absl::Status Library::Apply(const Notice& notice, Database& database) {
  if (notice.any_asset) replies_.NoteChangeToAll();
  if (!notice.assets.empty()) replies_.NoteChanges(notice.assets);
  absl::Status loaded = notice.access ? gate_.Load(database) : absl::OkStatus();
  if (notice.journal) feeds_.NoteJournalChange();
  if (!notice.live_id.empty() || notice.any_live_id) feeds_.NoteLiveChange(notice.live_id);
  return loaded;
}

absl::Status Library::Transact(Database::Access access, const Caller& caller,
                               absl::FunctionRef<absl::Status(const Visit&)> work) {
  Traces traces;
  absl::Status status = store_.database().Run(access, [&](Transaction& transaction) {
    // An upload may have begun long before, with a token or a role that has gone since.
    CallerPtr renewed;
    if (access == Database::Access::kWrite && caller.signed_in()) {
      KEYREEL_RETURN_IF_ERROR(CatchUp());
      KEYREEL_ASSIGN_OR_RETURN(renewed, gate_.Renew(std::make_shared<const Caller>(caller)));
    }
    // The time is read inside, so that it follows the order of the writes, and only as finely as it is stored.
    KEYREEL_RETURN_IF_ERROR(work({transaction, store_, absl::FromUnixMicros(absl::ToUnixMicros(now())),
                                  renewed ? *renewed : caller, traces, review_url_}));
    return peers_ && access == Database::Access::kWrite ? AddNotice(transaction, traces) : absl::OkStatus();
  });
  if (peers_ && traces.tells_of_changes) Peers::AwaitOthers();
  if (access != Database::Access::kWrite) return status;
  if (peers_) {
    // This server hears of it as the others do.
    if (status.ok()) Peers::AwaitOthers();
    return status;
  }
  // Also after a failure, as a commit that reports one may still have happened.
  Apply(traces, store_.database()).IgnoreError();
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
    if (peers_) KEYREEL_RETURN_IF_ERROR(ForgetOldNotices(transaction));
    return ForgetResponses(transaction, now() - kRetryWindow);
  });
}

std::optional<uint64_t> Library::BucketRequests() const {
  Packs* packs = store_.packs();
  return packs ? std::optional(packs->bucket().requests()) : std::nullopt;
}

}  // namespace keyreel
