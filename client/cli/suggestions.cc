#include "client/cli/suggestions.h"

#include <set>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "client/cli/lists.h"
#include "client/workflow/edit_words.h"
#include "core/model/words.h"
#include "keyreel/sdk/client.h"

namespace keyreel {
namespace {

constexpr absl::Duration kPatience = absl::Seconds(1);
constexpr uint32_t kMostNames = 5000;

bool TakesName(const Argument& argument) {
  const std::string& kind = argument.kind.empty() ? argument.name() : argument.kind;
  static const std::set<std::string> kKinds = {"ID",    "SOURCE", "FOLDER",   "PROJECT", "BEFORE",
                                               "AFTER", "TAKE",   "SKELETON", "SUBJECT"};
  return kKinds.contains(kind) || argument.name() == "--name";
}

// The next part of a name or, after an @, a label.
std::vector<Suggestion> Names(const Typing& typing) {
  const auto server = typing.flags.find("--server");
  const absl::StatusOr<ClientOptions> options = LoadClientOptions(server == typing.flags.end() ? "" : server->second);
  if (!options.ok()) return {};
  const Client client(*options);
  const CallOptions call{.timeout = kPatience};
  std::vector<Suggestion> found;
  if (const size_t at = typing.start.find('@'); at != std::string::npos) {
    const std::string asset = typing.start.substr(0, at);
    for (const v1::Label& label : client.ListLabels(asset, call).value_or(std::vector<v1::Label>()))
      found.push_back({.word = asset + "@" + label.name()});
    return found;
  }
  const size_t depth = typing.start.rfind('/') + 1;
  const std::string folder = typing.start.substr(0, depth == 0 ? 0 : depth - 1);
  std::set<std::string> seen;
  for (const v1::VersionInfo& info :
       client.ListAssets(folder, {.limit = kMostNames, .call = call}).value_or(Page<v1::VersionInfo>()).items) {
    const size_t slash = info.name().find('/', depth);
    const bool whole = slash == std::string::npos;
    const std::string word = whole ? info.name() : info.name().substr(0, slash + 1);
    if (seen.insert(word).second) found.push_back({word, whole ? EnumWord(info.type()) : ""});
  }
  return found;
}

// NAME= until that has been typed, and then each value.
void AddAssignment(const Typing& typing, const std::string& name, const std::vector<std::string>& values,
                   std::vector<Suggestion>& found) {
  if (!absl::StrContains(typing.start, '=')) return found.push_back({.word = name + "="});
  for (const std::string& value : values) found.push_back({.word = absl::StrCat(name, "=", value)});
}

std::vector<Suggestion> Edits(const Typing& typing) {
  std::vector<Suggestion> found;
  const auto last = std::find_if(typing.earlier.rbegin(), typing.earlier.rend(),
                                 [](const std::string& word) { return !absl::StrContains(word, '='); });
  for (const EditKind& kind : EditKinds()) {
    found.push_back({kind.name, kind.summary});
    if (last == typing.earlier.rend() || *last != kind.name) continue;
    for (const EditParameter& parameter : kind.parameters)
      AddAssignment(typing, parameter.name, parameter.words, found);
  }
  return found;
}

// Without the value that stands for none.
std::vector<std::string> EnumWords(const google::protobuf::EnumDescriptor& type) {
  std::vector<std::string> words;
  for (int i = 0; i < type.value_count(); ++i) {
    if (!absl::EndsWith(type.value(i)->name(), "_UNSPECIFIED"))
      words.push_back(EnumWord(type, type.value(i)->number()));
  }
  return words;
}

std::vector<Suggestion> ClipSettings(const Typing& typing) {
  std::vector<Suggestion> found;
  const google::protobuf::Descriptor& settings = *v1::ClipSettings::descriptor();
  for (int i = 0; i < settings.field_count(); ++i) {
    const google::protobuf::FieldDescriptor& field = *settings.field(i);
    std::vector<std::string> values;
    if (field.enum_type()) values = EnumWords(*field.enum_type());
    if (field.type() == field.TYPE_BOOL) values = {"true", "false"};
    if (!field.is_repeated()) AddAssignment(typing, field.name(), values, found);
  }
  return found;
}

std::vector<Suggestion> Types() {
  std::vector<Suggestion> found;
  for (int type = 1; type <= v1::AssetType_MAX; ++type) found.push_back({TypeWord(static_cast<v1::AssetType>(type))});
  return found;
}

}  // namespace

std::vector<Suggestion> Suggest(const Typing& typing) {
  const Argument& argument = *typing.argument;
  if (argument.name() == "EDIT") return Edits(typing);
  if (argument.name() == "SETTINGS" && typing.command == "set") return ClipSettings(typing);
  if (argument.kind == "TYPE" || argument.name() == "TYPE") return Types();
  return TakesName(argument) ? Names(typing) : std::vector<Suggestion>();
}

}  // namespace keyreel
