#include "core/formats/importing.h"

#include <map>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "core/formats/import_options.h"
#include "core/formats/node_choice.h"
#include "core/formats/roblox/roblox.h"
#include "core/formats/selection.h"
#include "core/formats/table.h"
#include "core/model/id.h"
#include "core/model/name_pool.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

// Poses that a rig lacks are only a warning, so a Roblox file that was read on a skeleton has yet to be held to what
// any other is: that they have a joint in common.
absl::Status CheckSharesJoints(const std::string& file, const Document& document, const Bundle& character) {
  const auto has_tracks = [](const Clip& clip) { return !clip.tracks.empty(); };
  if (absl::c_any_of(document.clips, has_tracks)) return absl::OkStatus();
  Warnings unheard;
  KEYREEL_ASSIGN_OR_RETURN(Document own, ReadDocument(file, {.mesh = false}, unheard));
  if (character.skeleton.placeholder || absl::c_none_of(own.clips, has_tracks)) return absl::OkStatus();
  return BindDocument(own, character, unheard);
}

absl::StatusOr<Document> ReadWithRig(const ImportInput& input, const v1::ImportOptions& options, Warnings& warnings) {
  ReadOptions reading{.import = options, .mesh = options.mesh()};
  Bundle rig;
  // Which Poses a Roblox file plays depends on the rig, so it has to know the skeleton that it is bound for.
  const bool roblox = input.is_file && absl::StartsWith(ExtensionByContent(input.label), ".rbx");
  const std::string& wanted = options.rig().empty() && roblox ? options.skeleton() : options.rig();
  if (NamesSource(wanted)) {
    KEYREEL_ASSIGN_OR_RETURN(rig, input.character(wanted));
    reading.rig = &rig;
  }
  KEYREEL_ASSIGN_OR_RETURN(Document document, input.read(reading));
  if (reading.rig != nullptr && options.rig().empty()) {
    KEYREEL_RETURN_IF_ERROR(
        About(absl::StrCat(input.label, " on ", wanted), CheckSharesJoints(input.label, document, rig)));
  }
  if (!input.is_file) KEYREEL_RETURN_IF_ERROR(About(input.label, ApplyRig(reading, document, warnings)));
  return document;
}

// A Pose is in its joint's own axes, so on a Roblox rig those of the clip's bones have to be seen through.
absl::Status BindTo(const Bundle& character, const v1::ImportOptions& options, Document& document, Warnings& warnings) {
  KEYREEL_RETURN_IF_ERROR(AdoptJointNames(character.skeleton, options, document, warnings));
  if (!IsRobloxRig(character.skeleton)) return BindDocument(document, character, warnings);
  return ApplyRig({.rig = &character}, document, warnings);
}

absl::Status Pick(const ImportInput& input, const v1::ImportOptions& options, Imported& imported,
                  std::vector<std::string>& notes) {
  Document& document = imported.document;
  if (options.has_clip_index()) {
    KEYREEL_RETURN_IF_ERROR(CheckClipIndex(document, options.clip_index()));
    imported.indices = {options.clip_index()};
  } else if (!options.clip().empty()) {
    KEYREEL_ASSIGN_OR_RETURN(imported.indices.emplace_back(), FindClip(document, options.clip()));
  } else {
    const std::vector<std::string> reasons = FindIdleClips(document);
    for (size_t index = 0; index < reasons.size(); ++index) {
      if (!input.only_wanted || reasons[index].empty()) {
        imported.indices.push_back(index);
      } else {
        notes.push_back(absl::StrCat(input.label, ": skipped the clip ", Quoted(document.clips[index].name),
                                     ", which is ", reasons[index], "."));
      }
    }
  }
  std::vector<Clip> all = std::exchange(document.clips, {});
  std::map<std::string, int> uses;
  for (const Clip& clip : all) ++uses[clip.name];
  for (const size_t index : imported.indices) {
    imported.found_by_name.push_back(!all[index].name_is_provenance && !all[index].name.empty() &&
                                     uses[all[index].name] == 1);
    document.clips.push_back(std::move(all[index]));
  }
  return absl::OkStatus();
}

}  // namespace

bool NamesSource(const std::string& rig) {
  return !rig.empty() && !absl::EqualsIgnoreCase(rig, "r6") && !absl::EqualsIgnoreCase(rig, "r15");
}

absl::StatusOr<std::vector<Performer>> FindPerformers(const ImportInput& input, const v1::ImportOptions& options) {
  if (!options.split_characters()) return std::vector<Performer>{{"", options}};
  // Each performer's own import gives them.
  Warnings unheard;
  KEYREEL_ASSIGN_OR_RETURN(const Document document, ReadWithRig(input, options, unheard));
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<FoundCharacter> characters,
                           About(input.label, FindCharacters(options, document)));
  std::vector<std::string> wanted;
  wanted.reserve(characters.size());
  for (const FoundCharacter& character : characters) wanted.push_back(ToNameSegment(character.name));
  std::vector<Performer> performers;
  for (std::string& name : NamePool().Claim(wanted)) {
    Performer performer{std::move(name), options};
    performer.options.clear_split_characters();
    performer.options.set_root(characters[performers.size()].root);
    performers.push_back(std::move(performer));
  }
  return performers;
}

absl::StatusOr<Imported> Import(const ImportInput& input, const v1::ImportOptions& options, Warnings& warnings,
                                std::vector<std::string>& notes) {
  if (options.split_characters()) {
    return Invalid(input.label, ": splitting its characters makes several assets, which only an upload can. ",
                   "Pick one with --root.");
  }
  Warnings found;
  Imported imported;
  KEYREEL_ASSIGN_OR_RETURN(imported.document, ReadWithRig(input, options, found));
  KEYREEL_RETURN_IF_ERROR(About(input.label, KeepChosenNodes(options, imported.document, found)));
  KEYREEL_RETURN_IF_ERROR(About(input.label, Pick(input, options, imported, notes)));
  KEYREEL_RETURN_IF_ERROR(About(input.label, ApplyImportOptions(options, imported.document, found)));
  if (!options.skeleton().empty()) {
    KEYREEL_ASSIGN_OR_RETURN(const Bundle character, input.character(options.skeleton()));
    KEYREEL_RETURN_IF_ERROR(About(absl::StrCat(input.label, " on ", options.skeleton()),
                                  BindTo(character, options, imported.document, found)));
    imported.mesh_is_borrowed = imported.document.mesh == character.mesh;
  } else if (!options.rename().empty()) {
    found.emplace_back("--rename pairs joints with those of --skeleton, and changes nothing without it.");
  }
  for (const std::string& warning : found) warnings.push_back(absl::StrCat(input.label, ": ", warning));
  return imported;
}

void RecordPick(const Imported& imported, size_t index, v1::ImportOptions& options) {
  if (!options.has_clip_index() && imported.document.clips.size() <= 1) return;
  options.clear_clip_index();
  if (imported.found_by_name[index]) {
    options.set_clip(imported.document.clips[index].name);
  } else {
    options.set_clip_index(static_cast<uint32_t>(imported.indices[index]));
  }
}

std::vector<std::string> RemovedCurves(const Imported& imported, size_t index) {
  const auto zero = imported.document.zero_curves.find(imported.document.clips[index].name);
  return zero == imported.document.zero_curves.end() ? std::vector<std::string>() : zero->second;
}

}  // namespace keyreel
