#include "server/library/locking.h"

#include <optional>
#include <vector>

#include "core/model/text.h"
#include "core/model/times.h"
#include "core/platform/status.h"
#include "server/library/access.h"
#include "server/library/journal.h"
#include "server/library/lookup.h"
#include "server/library/paging.h"
#include "server/store/locks.h"

namespace keyreel {
namespace {

constexpr absl::Duration kDefaultLockTtl = absl::Hours(24);
constexpr absl::Duration kLongestLockTtl = absl::Hours(24 * 30);
constexpr size_t kMessageBytes = 1024;

v1::Lock Shown(const AssetRow& asset, const LockRow& row) {
  v1::Lock lock;
  lock.set_id(VersionId(asset.id, asset.head));
  lock.set_name(asset.name);
  lock.set_owner(row.owner);
  lock.set_message(row.message);
  *lock.mutable_create_time() = ToMessage(row.create_time);
  *lock.mutable_expire_time() = ToMessage(row.expire_time);
  return lock;
}

absl::Status RequireNewest(const Visit& visit, const VersionRow& held) {
  if (held.version == held.asset.head) return absl::OkStatus();
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow head, GetVersion(visit.transaction, {held.asset.id, 0}));
  return absl::AbortedError(absl::StrCat(head.asset.name, " is at version ", head.version, " (",
                                         WhoAndWhen(visit, head.provenance.author(), head.create_time),
                                         "), but you have version ", held.version, ". Get the newest, and lock that."));
}

}  // namespace

absl::StatusOr<v1::AcquireLockResponse> AcquireLock(const Visit& visit, const v1::AcquireLockRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow held, LookUpVersion(visit, request.id()));
  const AssetRow& asset = held.asset;
  KEYREEL_RETURN_IF_ERROR(RequireWritable(visit, asset));
  if (visit.caller.name.empty()) {
    return Invalid(
        "a lock needs an owner, and this call names no user. Set KEYREEL_USER, or the metadata keyreel-user-bin.");
  }
  const absl::Duration ttl = request.has_ttl() ? FromMessage(request.ttl()) : kDefaultLockTtl;
  if (ttl < absl::Seconds(1) || ttl > kLongestLockTtl) {
    return Invalid("a lock's ttl is from 1 second to 30 days. Ask for one within that, and renew it if need be.");
  }
  KEYREEL_RETURN_IF_ERROR(CheckSize(request.message().size(), kMessageBytes, "the lock's message"));
  KEYREEL_RETURN_IF_ERROR(RequireNewest(visit, held));
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<LockRow> own, FindLock(visit.transaction, asset.id, visit.now));
  LockRow lock = own.value_or(LockRow{.asset = asset.id, .owner = visit.caller.name, .create_time = visit.now});
  if (!request.message().empty()) lock.message = request.message();
  lock.expire_time = visit.now + absl::Trunc(ttl, absl::Microseconds(1));
  KEYREEL_RETURN_IF_ERROR(PutLock(visit.transaction, lock));
  KEYREEL_RETURN_IF_ERROR(Record(visit, v1::ACTION_LOCKED, asset, asset.head, lock.message));
  v1::AcquireLockResponse response;
  *response.mutable_lock() = Shown(asset, lock);
  return response;
}

absl::StatusOr<v1::ReleaseLockResponse> ReleaseLock(const Visit& visit, const v1::ReleaseLockRequest& request) {
  KEYREEL_ASSIGN_OR_RETURN(const VersionRow row, LookUpVersion(visit, request.id()));
  const AssetRow& asset = row.asset;
  KEYREEL_RETURN_IF_ERROR(Require(visit, asset.project, v1::ROLE_WRITER, asset.name));
  KEYREEL_ASSIGN_OR_RETURN(const std::optional<LockRow> lock, FindLock(visit.transaction, asset.id, visit.now));
  v1::ReleaseLockResponse response;
  if (!lock) return response;
  const bool own = visit.caller.Is(lock->owner);
  if (!own) {
    KEYREEL_RETURN_IF_ERROR(request.force()
                                ? Require(visit, asset.project, v1::ROLE_ADMIN, "breaking the lock on " + asset.name)
                                : RequireWritable(visit, asset));
  }
  KEYREEL_RETURN_IF_ERROR(RemoveLock(visit.transaction, asset.id));
  KEYREEL_RETURN_IF_ERROR(own ? Record(visit, v1::ACTION_UNLOCKED, asset)
                              : Record(visit, v1::ACTION_LOCK_BROKEN, asset, 0, lock->owner));
  *response.mutable_lock() = Shown(asset, *lock);
  return response;
}

absl::StatusOr<v1::ListLocksResponse> ListLockPage(const Visit& visit, const v1::ListLocksRequest& request) {
  const uint32_t size = PageSize(request.page_size());
  KEYREEL_ASSIGN_OR_RETURN(const HeadFilter filter, FolderFilter(visit, request.folder(), size, request.page_token()));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<LockRow> rows, ListLockRows(visit.transaction, filter, visit.now));
  v1::ListLocksResponse response;
  for (const LockRow& row : rows) {
    KEYREEL_ASSIGN_OR_RETURN(const VersionRow head, GetVersion(visit.transaction, {row.asset, 0}));
    if (static_cast<uint32_t>(response.locks_size()) < size) {
      *response.add_locks() = Shown(head.asset, row);
    } else {
      response.set_next_page_token(TokenForName(head.asset.name));
    }
  }
  return response;
}

}  // namespace keyreel
