// lock, unlock and locks.
#include <memory>
#include <optional>
#include <string>

#include "client/cli/lists.h"
#include "client/cli/time_flags.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

Json LockToJson(const v1::Lock& lock) {
  return {{"id", lock.id()},
          {"name", lock.name()},
          {"owner", lock.owner()},
          {"message", lock.message()},
          {"create_time", TimeText(lock.create_time())},
          {"expire_time", TimeText(lock.expire_time())}};
}

class LockCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("lock", "Keep others from changing an asset, or renew your lock",
                {"keyreel lock hero/walk@3", "keyreel lock hero/walk --ttl 8h -m \"Polishing the feet\""});
    flags.Text("ID", "", id_, "The asset. Name the version that you have, and a newer one is a conflict",
               Flags::kRequired);
    flags.Text("--ttl", "TIME", ttl_, "How long it lasts from now (default 1d, at most 30d)");
    flags.Text("-m,--message", "TEXT", message_, "Why, for whoever meets the lock");
  }

  absl::Status Run(Console& console) override {
    LockOptions options{.message = ToUtf8(message_)};
    if (!ttl_.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(options.ttl, ParseSpan("--ttl", ttl_, absl::Hours(24 * 30)));
    }
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const v1::Lock lock, client.AcquireLock(id_, options));
    if (console.json()) {
      PrintJson(console, {{"locks", Json::array({LockToJson(lock)})}});
    } else {
      console.PrintLine(absl::StrCat("Locked ", lock.name(), " at ", lock.id(), " until ",
                                     FormatMoment(FromMessage(lock.expire_time()))));
    }
    return absl::OkStatus();
  }

 private:
  std::string id_;
  std::string ttl_;
  std::string message_;
};

class UnlockCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("unlock", "Release a lock", {"keyreel unlock hero/walk", "keyreel unlock hero/walk --force"});
    flags.Text("ID", "", id_, "An asset's ID or name", Flags::kRequired);
    flags.Switch("--force", force_, "Break another user's lock, as an admin");
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const std::optional<v1::Lock> lock,
                             force_ ? client.BreakLock(id_) : client.ReleaseLock(id_));
    if (console.json()) {
      PrintJson(console, {{"locks", lock ? Json::array({LockToJson(*lock)}) : Json::array()}});
    } else {
      console.PrintLine(lock ? absl::StrCat("Unlocked ", lock->name(), ", which ", lock->owner(), " had locked")
                             : id_ + " was not locked");
    }
    return absl::OkStatus();
  }

 private:
  std::string id_;
  bool force_ = false;
};

class LocksCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("locks", "List locks", {"keyreel locks", "keyreel locks hero/moves"});
    flags.Text("FOLDER", "", folder_, "Only what has this name or is under it");
    paging_.Define(flags);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const Page<v1::Lock> page, client.ListLocks(folder_, paging_.options()));
    Table table({"NAME", "OWNER", "SINCE", "UNTIL", "MESSAGE"});
    Json json = Json::array();
    for (const v1::Lock& lock : page.items) {
      table.Add({lock.name(), lock.owner(), FormatMoment(FromMessage(lock.create_time())),
                 FormatMoment(FromMessage(lock.expire_time())), FirstLine(lock.message())});
      json.push_back(LockToJson(lock));
    }
    PrintPage(console, "locks", json, page.next_page_token, table);
    if (page.items.empty() && !console.json()) console.Note("No locks.");
    return absl::OkStatus();
  }

 private:
  std::string folder_;
  PageFlags paging_;
};

}  // namespace

std::unique_ptr<Command> NewLockCommand() { return std::make_unique<LockCommand>(); }
std::unique_ptr<Command> NewUnlockCommand() { return std::make_unique<UnlockCommand>(); }
std::unique_ptr<Command> NewLocksCommand() { return std::make_unique<LocksCommand>(); }

}  // namespace keyreel
