#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/cli/command.h"
#include "client/cli/import_flags.h"
#include "client/cli/json.h"
#include "client/cli/lists.h"
#include "client/cli/table.h"
#include "client/workflow/source.h"
#include "core/edit/field_changes.h"
#include "core/model/times.h"
#include "core/model/words.h"
#include "core/platform/status.h"
#include "keyreel/codec/compressed_clip.h"
#include "keyreel/edit/diff.h"
#include "keyreel/v1/compare_service.pb.h"

namespace keyreel {
namespace {

std::string Amounts(const v1::JointChange& joint) {
  std::vector<std::string> amounts;
  if (joint.centimetres() > 0) amounts.push_back(absl::StrFormat("%.2f cm", joint.centimetres()));
  if (joint.degrees() > 0) amounts.push_back(absl::StrFormat("%.2f degrees", joint.degrees()));
  if (joint.scale() > 0) amounts.push_back(absl::StrFormat("%.2f%% in scale", 100 * joint.scale()));
  return amounts.empty() ? EnumWord(joint.kind()) : "up to " + absl::StrJoin(amounts, ", ");
}

std::string BeforeAndAfter(v1::ChangeKind kind, const std::string& before, const std::string& after) {
  if (kind == v1::CHANGE_KIND_CHANGED) return absl::StrCat(before, " -> ", after);
  return absl::StrCat(EnumWord(kind), " ", before, after);
}

// All but its name and time.
std::string Details(v1::Event event) {
  event.clear_name();
  event.clear_time();
  return FieldsText(event);
}

std::string Render(const v1::Difference& difference) {
  if (difference.ByteSizeLong() == 0) return "They are the same, but for rounding at most.\n";
  Table table({"WHAT", "NAME", "WHEN", "CHANGE"});
  for (const v1::JointChange& joint : difference.joints()) {
    table.Add({"joint", joint.layer().empty() ? joint.name() : absl::StrCat(joint.name(), " (", joint.layer(), ")"),
               FormatRanges(joint.ranges()), Amounts(joint)});
  }
  for (const v1::CurveChange& curve : difference.curves()) {
    table.Add({"curve", curve.name(), FormatRanges(curve.ranges()),
               curve.amount() > 0 ? absl::StrFormat("up to %.4g", curve.amount()) : EnumWord(curve.kind())});
  }
  for (const v1::EventChange& event : difference.events()) {
    std::string change = EnumWord(event.kind());
    if (event.kind() == v1::CHANGE_KIND_CHANGED) {
      std::vector<std::string> parts;
      if (event.before().time() != event.after().time()) parts = {"moved from " + FormatSeconds(event.before().time())};
      if (Details(event.before()) != Details(event.after())) {
        parts.push_back(BeforeAndAfter(event.kind(), Details(event.before()), Details(event.after())));
      }
      change = absl::StrJoin(parts, ", ");
    }
    table.Add(
        {"event", event.name(), FormatSeconds((event.has_after() ? event.after() : event.before()).time()), change});
  }
  for (const v1::FieldChange& it : difference.settings()) {
    table.Add({"setting", it.name(), "", BeforeAndAfter(it.kind(), it.before(), it.after())});
  }
  for (const v1::FieldChange& it : difference.properties()) {
    table.Add({"property", it.name(), "", BeforeAndAfter(it.kind(), it.before(), it.after())});
  }
  return table.Render();
}

class DiffCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("diff", "Show which joints, curves, events and settings differ, when, and by how much",
                {"keyreel diff hero/walk@3 hero/walk", "keyreel diff hero/walk walk.fbx --json"});
    flags.Text("BEFORE", "", before_, "A file or an ID", Flags::kRequired);
    flags.Text("AFTER", "", after_, "A file or an ID. Import options apply only to files", Flags::kRequired);
    DefineImportFlags(flags, reading_);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const v1::Difference difference, Compare(console));
    if (console.json()) {
      PrintJson(console, SettingsToJson(difference));
    } else {
      console.PrintRaw(Render(difference));
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<v1::Difference> Compare(Console& console) const {
    if (!IsFile(before_) && !IsFile(after_)) {
      KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
      absl::StatusOr<v1::Difference> difference = client.Diff(before_, after_);
      // A preview may be compressed, and only a client unpacks that.
      if (!absl::IsFailedPrecondition(difference.status())) return difference;
    }
    KEYREEL_ASSIGN_OR_RETURN(const Bundle before, Load(console, before_));
    KEYREEL_ASSIGN_OR_RETURN(const Bundle after, Load(console, after_));
    return Diff(before, after);
  }

  // What is stored has been imported already, and would be moved or cut a second time.
  absl::StatusOr<Bundle> Load(Console& console, const std::string& text) const {
    KEYREEL_ASSIGN_OR_RETURN(LoadedBundle loaded,
                             LoadBundle(console, text, IsFile(text) ? reading_ : v1::ImportOptions()));
    if (loaded.bundle.clip) {
      KEYREEL_ASSIGN_OR_RETURN(loaded.bundle.clip,
                               About(text, Decompress(loaded.bundle.skeleton, *loaded.bundle.clip)));
    }
    return std::move(loaded.bundle);
  }

  std::string before_;
  std::string after_;
  v1::ImportOptions reading_;
};

class BlameCommand : public Command {
 public:
  void Define(Flags& flags) override {
    flags.About("blame", "Show the last version that changed each joint and curve",
                {"keyreel blame hero/walk", "keyreel blame hero/walk@7 --json"});
    flags.Text("ID", "", id_, "A clip or skeleton, or the version to look back from", Flags::kRequired);
  }

  absl::Status Run(Console& console) override {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_ASSIGN_OR_RETURN(const v1::BlameResponse blame, client.Blame(id_));
    std::map<uint32_t, v1::VersionInfo> versions;
    for (const v1::VersionInfo& info : blame.versions()) versions[info.version()] = info;
    Table table({"WHAT", "NAME", "ID", "TIME", "AUTHOR", "WHEN", "MESSAGE"});
    const auto list = [&](const std::string& what, const google::protobuf::RepeatedPtrField<v1::Attribution>& all) {
      Json entries = Json::array();
      for (const v1::Attribution& one : all) {
        const v1::VersionInfo& info = versions[one.version()];
        const Json version = ToJson(info);
        entries.push_back(SettingsToJson(one));
        for (const char* field : {"id", "author", "create_time", "message"}) entries.back()[field] = version.at(field);
        table.Add({what, one.name(), info.id(), FormatMoment(FromMessage(info.create_time())),
                   info.provenance().author(), FormatRanges(one.ranges()), FirstLine(info.provenance().message())});
      }
      return entries;
    };
    const Json json = {{"joints", list("joint", blame.joints())}, {"curves", list("curve", blame.curves())}};
    if (console.json()) {
      PrintJson(console, json);
    } else {
      console.PrintRaw(table.Render());
    }
    return absl::OkStatus();
  }

 private:
  std::string id_;
};

}  // namespace

std::unique_ptr<Command> NewDiffCommand() { return std::make_unique<DiffCommand>(); }
std::unique_ptr<Command> NewBlameCommand() { return std::make_unique<BlameCommand>(); }

}  // namespace keyreel
