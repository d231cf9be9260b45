#include "server/library/gate.h"

#include <algorithm>

#include "absl/time/clock.h"
#include "core/model/retry_status.h"
#include "core/model/sha256.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr absl::Duration kBurst = absl::Seconds(2);
constexpr size_t kLongestName = 250;

absl::Status SignIn(absl::string_view cause) {
  return absl::UnauthenticatedError(absl::StrCat(cause, ". Ask an admin for a token, and run keyreel login."));
}

std::shared_ptr<void> Share(std::weak_ptr<void>& places) {
  std::shared_ptr<void> share = places.lock();
  if (!share) places = share = std::make_shared<char>();
  return share;
}

}  // namespace

absl::Status Gate::Load(Database& database) {
  const std::lock_guard one_at_a_time(load_mutex_);
  absl::flat_hash_map<std::string, CallerPtr> callers;
  bool has_users = false;
  absl::Status status = database.Run(Database::Access::kRead, [&](Transaction& transaction) {
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<UserRow> users, ListUserRows(transaction));
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<TokenRow> tokens, ListTokenRows(transaction, 0));
    has_users = !users.empty();
    absl::flat_hash_map<int64_t, const UserRow*> by_id;
    for (const UserRow& user : users) by_id[user.id] = &user;
    for (const TokenRow& token : tokens) {
      const UserRow* user = by_id[token.user];
      if (token.revoked || user == nullptr || user->disabled) continue;
      Caller caller{.name = user->name, .admin = user->admin, .token = token};
      for (const RoleRow& role : user->roles) caller.roles[role.project] = role.role;
      callers[token.hash] = std::make_shared<const Caller>(std::move(caller));
    }
    return absl::OkStatus();
  });
  const std::lock_guard lock(mutex_);
  loaded_ = status.ok();
  has_users_ = has_users;
  callers_.swap(callers);
  return status;
}

bool Gate::loaded() {
  const std::lock_guard lock(mutex_);
  return loaded_;
}

bool Gate::has_users() {
  const std::lock_guard lock(mutex_);
  return has_users_;
}

absl::StatusOr<CallerPtr> Gate::Identify(const std::string& token_hash, CallerPtr open, absl::Time now) const {
  if (!loaded_) return absl::UnavailableError("it cannot read its users");
  if (!has_users_) return open;
  if (token_hash.empty()) return SignIn("this server needs a token");
  const auto found = callers_.find(token_hash);
  if (found == callers_.end()) return SignIn("the token is unknown here or revoked, or its user is disabled");
  if (found->second->token.expire_time <= now) return SignIn("the token has expired");
  return found->second;
}

absl::StatusOr<std::shared_ptr<void>> Gate::TakePlace(Usage& usage, Kind kind) {
  const auto index = static_cast<size_t>(kind);
  const char* things = std::array{" calls", " uploads and downloads", " watches"}[index];
  if (const uint32_t most = std::array{limits_.calls, limits_.transfers, limits_.watches}[index];
      usage.places[index].use_count() >= most) {
    return TooMany(absl::StrCat("you have the limit of ", most, things, " under way"));
  }
  if (const uint32_t most = std::array{kMostCalls, kMostTransfers, kMostWatches}[index];
      total_.places[index].use_count() >= most) {
    return TooMany(absl::StrCat("the server has its limit of ", most, things, " under way"));
  }
  return std::make_shared<std::array<std::shared_ptr<void>, 2>>(
      std::array{Share(usage.places[index]), Share(total_.places[index])});
}

absl::StatusOr<Gate::Pass> Gate::Admit(const Credentials& credentials, Kind kind) {
  const std::string hash = credentials.token.empty() ? "" : Sha256::Of(credentials.token);
  CallerPtr open = std::make_shared<const Caller>(Caller::Operator(Shortened(ToUtf8(credentials.user), kLongestName)));
  const absl::Time now = clock_();
  Pass pass;
  const std::lock_guard lock(mutex_);
  KEYREEL_ASSIGN_OR_RETURN(pass.caller, Identify(hash, std::move(open), now));
  Usage& usage = usage_[pass.caller->signed_in() ? pass.caller->name : credentials.peer];
  absl::Time& paid_until = usage.paid_until;
  // The upper bound is for a clock that was set back.
  const absl::Time start = std::clamp(paid_until, now, now + kBurst);
  const absl::Time end = start + absl::Seconds(1) / limits_.calls_per_second;
  paid_until = end > now + kBurst ? start : end;
  if (end > now + kBurst)
    return TooMany(absl::StrCat("you are over the limit of ", limits_.calls_per_second, " calls a second"));
  KEYREEL_ASSIGN_OR_RETURN(pass.place, TakePlace(usage, kind));
  return pass;
}

absl::StatusOr<CallerPtr> Gate::Renew(const CallerPtr& caller) {
  const absl::Time now = clock_();
  const std::lock_guard lock(mutex_);
  return Identify(caller->token.hash, caller, now);
}

void Gate::Sweep() {
  const absl::Time now = clock_();
  const std::lock_guard lock(mutex_);
  absl::erase_if(usage_, [&](const auto& it) {
    const auto& [paid_until, places] = it.second;
    return paid_until < now &&
           std::all_of(places.begin(), places.end(), [](const auto& kind) { return kind.expired(); });
  });
}

}  // namespace keyreel
