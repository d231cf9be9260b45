#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "client/cli/lists.h"
#include "client/cli/time_flags.h"
#include "client/roblox/publisher.h"
#include "core/model/text.h"
#include "core/model/times.h"
#include "core/model/words.h"
#include "core/platform/file.h"
#include "core/platform/process.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr char kKeyVariable[] = "KEYREEL_ROBLOX_API_KEY";
constexpr char kKeyFileVariable[] = "KEYREEL_ROBLOX_API_KEY_FILE";

absl::StatusOr<std::string> ReadKey() {
  std::string key = EnvironmentVariable(kKeyVariable);
  if (key.empty()) {
    const std::string file = EnvironmentVariable(kKeyFileVariable);
    if (file.empty()) {
      return Invalid("uploading needs an Open Cloud API key. Put it in ", kKeyVariable, ", or its file's path in ",
                     kKeyFileVariable, ".");
    }
    // The path is not shown, in case it is the key itself.
    absl::StatusOr<std::string> text = ReadWholeFile(file);
    if (!text.ok()) return Invalid("the file that ", kKeyFileVariable, " names cannot be read. Check its path.");
    key = *std::move(text);
  }
  return std::string(absl::StripAsciiWhitespace(absl::StripPrefix(key, "\xEF\xBB\xBF")));
}

absl::StatusOr<int64_t> IdArgument(const std::string& text) {
  absl::StatusOr<int64_t> id = roblox::ParseRobloxId(text);
  if (!id.ok()) return UsageError(id.status().message());
  return id;
}

std::string AssetUri(int64_t asset) { return asset == 0 ? "" : absl::StrCat("rbxassetid://", asset); }

Json RecordToJson(const v1::ExternalId& record) {
  return {{"name", record.name()},   {"id", record.id()},     {"system", record.system()},
          {"value", record.value()}, {"user", record.user()}, {"create_time", TimeText(record.create_time())}};
}

class RobloxCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("roblox", "Publish clips to Roblox, and keep the IDs that it gives them",
                {"keyreel roblox publish hero/moves --label approved --group 7654321 -o src/Animations.luau",
                 "keyreel roblox record hero/moves/walk@3 1234567890 --group 7654321", "keyreel roblox ids hero"});
    flags.Text("ACTION", "publish|ids|record|forget", action_,
               "publish FOLDER, ids FOLDER, record ID ROBLOX_ID, or forget ID", Flags::kRequired);
    flags.Text("SUBJECT", "", subject_, "The folder, or the version", Flags::kRequired);
    flags.Text("ROBLOX_ID", "", roblox_id_, "The ID of an animation that was published by hand");
    flags.Text("--user", "NUMBER", user_, "The Roblox user who owns the animations");
    flags.Text("--group", "NUMBER", group_, "The Roblox group that owns them");
    flags.Text("--label", "LABEL", label_, "Publish only the versions that have this label, in place of the newest");
    flags.Text("-o,--output", "FILE", module_, "The Luau module to write. The default is Animations.luau");
    flags.Text("--wait", "TIME", wait_, "How long to wait for Roblox to finish with each upload. The default is 5m");
    flags.Count("--uploads-per-minute", rate_, "Fewer than Roblox's 120, to leave some for the key's other uses");
    flags.Switch("--dry-run", dry_run_, "List what would be uploaded, and change nothing");
  }

  absl::Status Run(Console& console) override {
    if (action_ != "publish" && action_ != "ids" && action_ != "record" && action_ != "forget")
      return UsageError(Quoted(action_) + " is not an action. Give publish, ids, record or forget.");
    if ((action_ == "record") == roblox_id_.empty())
      return UsageError("keyreel roblox record takes a version and its Roblox ID, and no other action takes two.");
    if (action_ != "publish" && (dry_run_ || rate_ || !(label_ + module_ + wait_).empty()))
      return UsageError("--label, -o, --wait, --uploads-per-minute and --dry-run go with keyreel roblox publish.");
    if (action_ == "ids" && user_.empty() && group_.empty()) return List(console, "");
    if (user_.empty() == group_.empty()) return UsageError("give the animations' owner, with --user or --group.");
    roblox::Creator creator{.group = !group_.empty()};
    KEYREEL_ASSIGN_OR_RETURN(creator.id, IdArgument(user_ + group_));
    if (action_ == "ids") return List(console, creator.System());
    return action_ == "publish" ? Publish(console, creator) : Record(console, creator.System());
  }

 private:
  absl::Status List(Console& console, const std::string& system) const {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<v1::ExternalId> records, client.ListExternalIds(subject_, system));
    Json json = Json::array();
    Table table({"VERSION", "OWNER", "ROBLOX ID", "RECORDED BY", "TIME"});
    for (const v1::ExternalId& record : records) {
      absl::string_view owner = record.system();
      if (!absl::ConsumePrefix(&owner, "roblox/") || absl::EndsWith(owner, "/operation")) continue;
      json.push_back(RecordToJson(record));
      table.Add({record.name() + record.id().substr(record.id().rfind('@')), std::string(owner), record.value(),
                 record.user(), FormatMoment(FromMessage(record.create_time()))});
    }
    PrintPage(console, "ids", json, "", table);
    return absl::OkStatus();
  }

  absl::Status Record(Console& console, const std::string& system) const {
    std::string value;
    if (action_ == "record") {
      KEYREEL_ASSIGN_OR_RETURN(const int64_t asset, IdArgument(roblox_id_));
      value = absl::StrCat(asset);
    }
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const v1::ExternalId record, client.SetExternalId(subject_, system, value));
    KEYREEL_RETURN_IF_ERROR(client.SetExternalId(record.id(), system + "/operation", "").status());
    if (console.json()) {
      PrintJson(console, {{"ids", Json::array({RecordToJson(record)})}});
    } else {
      console.PrintLine(absl::StrCat(record.name(), " (", record.id(), ") has ",
                                     value.empty() ? "no ID" : "the ID " + value, " for ", system));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<roblox::OpenCloud> Connect(Console& console) const {
    roblox::CloudOptions options{.uploads_per_minute = rate_.value_or(roblox::kMostUploadsPerMinute),
                                 .sleep = [](absl::Duration span) { return !WaitForStopSignal(span); },
                                 .note = [&console](const std::string& note) { console.Note(note); }};
    KEYREEL_ASSIGN_OR_RETURN(options.key, ReadKey());
    if (std::string endpoint = EnvironmentVariable("KEYREEL_ROBLOX_ENDPOINT"); !endpoint.empty())
      options.endpoint = std::move(endpoint);
    // An upload that is under way then ends, and is recorded, before the command does.
    HoldStopSignals();
    return roblox::OpenCloud::Create(std::move(options));
  }

  absl::Status Publish(Console& console, const roblox::Creator& creator) const {
    if (rate_ && (*rate_ == 0 || *rate_ > roblox::kMostUploadsPerMinute))
      return UsageError("--uploads-per-minute is from 1 to 120, which is Roblox's limit.");
    roblox::PublishOptions options{.folder = subject_,
                                   .label = label_,
                                   .creator = creator,
                                   .module = module_.empty() ? "Animations.luau" : module_,
                                   .dry_run = dry_run_,
                                   .connect = [&] { return Connect(console); }};
    if (!wait_.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(options.patience, ParseSpan("--wait", wait_, absl::Hours(24)));
    }
    const auto tell = [&](const roblox::Publication& clip) {
      if (!clip.failure.ok()) return console.Error(clip.failure);
      if (console.json()) return;
      console.PrintLine(absl::StrFormat("%-11s%s  %s", clip.outcome, clip.version.name,
                                        clip.asset == 0 ? clip.version.id : AssetUri(clip.asset)));
    };
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<roblox::Publication> clips, roblox::Publish(console, options, tell));
    std::map<std::string, size_t> totals;
    Json json = Json::array();
    for (const roblox::Publication& clip : clips) {
      ++totals[clip.outcome];
      json.push_back({{"name", clip.version.name},
                      {"id", clip.version.id},
                      {"outcome", clip.outcome},
                      {"roblox_id", AssetUri(clip.asset)},
                      {"error", std::string(clip.failure.message())}});
    }
    if (console.json()) {
      PrintJson(console, {{"module", options.module.string()}, {"clips", json}});
    } else {
      const std::string summary = absl::StrJoin(
          totals, ", ", [](std::string* out, const auto& it) { absl::StrAppend(out, it.second, " ", it.first); });
      console.PrintLine(absl::StrCat(summary, dry_run_ ? "" : ". The IDs are in " + options.module.string()));
    }
    const size_t left = totals["failed"] + totals["untried"];
    if (left == 0) return absl::OkStatus();
    return absl::FailedPreconditionError(
        absl::StrCat(Counted(left, "clip"), " went unpublished. Run the command again to go on from here."));
  }

  std::string action_;
  std::string subject_;
  std::string roblox_id_;
  std::string user_;
  std::string group_;
  std::string label_;
  std::string module_;
  std::string wait_;
  std::optional<uint32_t> rate_;
  bool dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> NewRobloxCommand() { return std::make_unique<RobloxCommand>(); }

}  // namespace keyreel
