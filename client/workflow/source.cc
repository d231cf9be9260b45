#include "client/workflow/source.h"

#include <map>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "core/formats/import_options.h"
#include "core/formats/roblox/roblox.h"
#include "core/formats/selection.h"
#include "core/formats/table.h"
#include "core/model/id.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/cook/cook.h"
#include "keyreel/model/references.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

absl::Status Fetch(Session& session, const Client& client, bool mesh, Source& source,
                   const std::string& platform = "") {
  KEYREEL_ASSIGN_OR_RETURN(
      Asset asset,
      client.Get(source.label, {.mesh = mesh, .platform = platform, .call = session.WithProgress(source.label)}));
  if (asset.offline)
    session.Warn(absl::StrCat("the server cannot be reached, so ", source.label, " is from the cache."));
  source.document = ToDocument(std::move(asset.bundle));
  source.info = std::move(asset.info);
  return absl::OkStatus();
}

// Such as takes/walk.glb, when there is no such file: it is far more likely to be a slip than an asset's name.
absl::Status FetchUnlikelyName(Session& session, bool mesh, Source& source) {
  KEYREEL_ASSIGN_OR_RETURN(ClientOptions options, session.client_options());
  options.patience = absl::ZeroDuration();
  absl::Status status = Fetch(session, Client(std::move(options)), mesh, source);
  if (!absl::IsNotFound(status) && !absl::IsUnavailable(status)) return status;
  return absl::NotFoundError(absl::StrCat(source.label, ": there is no such file."));
}

absl::StatusOr<Source> Read(Session& session, const std::string& text, const ReadOptions& options) {
  Source source{.label = text};
  if (IsFile(text)) {
    std::error_code ignored;
    source.saved = fs::last_write_time(text, ignored);
    Warnings warnings;
    ReadOptions linking = options;
    linking.link = [&](Bundle& bundle) { return Link(session, bundle); };
    KEYREEL_ASSIGN_OR_RETURN(source.document, ReadDocument(text, linking, warnings));
    session.WarnAll(warnings);
  } else if (IsReadable(text)) {
    KEYREEL_RETURN_IF_ERROR(FetchUnlikelyName(session, options.mesh, source));
  } else if (const absl::StatusOr<AssetId> id = ParseId(text); !id.ok()) {
    return UsageError(id.status().message());
  } else {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
    KEYREEL_RETURN_IF_ERROR(Fetch(session, client, options.mesh, source));
  }
  return source;
}

// A source that an option names for its skeleton and mesh.
absl::StatusOr<Source> ReadCharacter(Session& session, const std::string& text, const v1::ImportOptions& options) {
  ReadOptions plain{.mesh = options.mesh()};
  if (options.has_unit()) plain.import.set_unit(options.unit());
  return Read(session, text, plain);
}

Bundle CharacterOf(const Source& source) { return {source.document.skeleton, source.document.mesh}; }

// Poses that a rig lacks are only a warning, so a Roblox file that was read on a skeleton has yet to be held to what
// any other is: that they have a joint in common.
absl::Status CheckSharesJoints(const Source& source, const Bundle& character) {
  const auto has_tracks = [](const Clip& clip) { return !clip.tracks.empty(); };
  if (absl::c_any_of(source.document.clips, has_tracks)) return absl::OkStatus();
  Warnings unheard;
  KEYREEL_ASSIGN_OR_RETURN(Document own, ReadDocument(source.label, {.mesh = false}, unheard));
  if (character.skeleton.placeholder || absl::c_none_of(own.clips, has_tracks)) return absl::OkStatus();
  return BindDocument(own, character, unheard);
}

absl::StatusOr<Source> ReadWithRig(Session& session, const std::string& text, const v1::ImportOptions& options) {
  ReadOptions reading{.import = options, .mesh = options.mesh()};
  Bundle rig;
  // Which Poses a Roblox file plays depends on the rig, so it has to know the skeleton that it is bound for.
  const std::string& wanted = options.rig().empty() && IsRobloxFile(text) ? options.skeleton() : options.rig();
  if (NamesSource(wanted)) {
    KEYREEL_ASSIGN_OR_RETURN(const Source character, ReadCharacter(session, wanted, options));
    rig = CharacterOf(character);
    reading.rig = &rig;
  }
  KEYREEL_ASSIGN_OR_RETURN(Source source, Read(session, text, reading));
  if (reading.rig != nullptr && options.rig().empty())
    KEYREEL_RETURN_IF_ERROR(About(absl::StrCat(text, " on ", wanted), CheckSharesJoints(source, rig)));
  if (IsFile(text)) return source;
  Warnings warnings;
  KEYREEL_RETURN_IF_ERROR(About(text, ApplyRig(reading, source.document, warnings)));
  session.WarnAll(warnings, text);
  return source;
}

// A Pose is in its joint's own axes, so on a Roblox rig those of the clip's bones have to be seen through.
absl::Status BindTo(const Bundle& character, Document& document, Warnings& warnings) {
  if (!IsRobloxRig(character.skeleton)) return BindDocument(document, character, warnings);
  return ApplyRig({.rig = &character}, document, warnings);
}

absl::Status Pick(Session& session, const v1::ImportOptions& options, bool only_wanted, Source& source) {
  Document& document = source.document;
  if (options.has_clip_index()) {
    KEYREEL_RETURN_IF_ERROR(CheckClipIndex(document, options.clip_index()));
    source.indices = {options.clip_index()};
  } else if (!options.clip().empty()) {
    KEYREEL_ASSIGN_OR_RETURN(source.indices.emplace_back(), FindClip(document, options.clip()));
  } else {
    const std::vector<std::string> reasons = FindIdleClips(document);
    for (size_t index = 0; index < reasons.size(); ++index) {
      if (!only_wanted || reasons[index].empty()) {
        source.indices.push_back(index);
      } else {
        session.Note(absl::StrCat(source.label, ": skipped the clip ", Quoted(document.clips[index].name),
                                  ", which is ", reasons[index], "."));
      }
    }
  }
  std::vector<Clip> all = std::exchange(document.clips, {});
  std::map<std::string, int> uses;
  for (const Clip& clip : all) ++uses[clip.name];
  for (const size_t index : source.indices) {
    source.found_by_name.push_back(!all[index].name_is_provenance && !all[index].name.empty() &&
                                   uses[all[index].name] == 1);
    document.clips.push_back(std::move(all[index]));
  }
  return absl::OkStatus();
}

bool ChangesContent(v1::ImportOptions options) {
  options.clear_mesh();
  options.clear_unit();
  return options.ByteSizeLong() > 0;
}

absl::StatusOr<Source> Load(Session& session, const std::string& text, const v1::ImportOptions& options,
                            bool only_wanted) {
  if (const absl::Status valid = ValidateImportOptions(options); !valid.ok()) return UsageError(valid.message());
  KEYREEL_ASSIGN_OR_RETURN(Source source, ReadWithRig(session, text, options));
  KEYREEL_RETURN_IF_ERROR(About(text, Pick(session, options, only_wanted, source)));
  if (source.document.composition && ChangesContent(options)) {
    return UsageError(text +
                      " is a composed asset, so it takes no import options. Give them to its clips, or bake it.");
  }
  Warnings warnings;
  KEYREEL_RETURN_IF_ERROR(About(text, ApplyImportOptions(options, source.document, warnings)));
  if (!options.skeleton().empty()) {
    KEYREEL_ASSIGN_OR_RETURN(const Source character, ReadCharacter(session, options.skeleton(), options));
    KEYREEL_RETURN_IF_ERROR(About(absl::StrCat(text, " on ", options.skeleton()),
                                  BindTo(CharacterOf(character), source.document, warnings)));
    source.skeleton_info = character.info;
    source.mesh_is_borrowed = source.document.mesh == character.document.mesh;
  }
  session.WarnAll(warnings, text);
  return source;
}

}  // namespace

bool NamesSource(const std::string& rig) {
  return !rig.empty() && !absl::EqualsIgnoreCase(rig, "r6") && !absl::EqualsIgnoreCase(rig, "r15");
}

bool IsRobloxFile(const std::string& text) {
  return IsFile(text) && absl::StartsWith(ExtensionByContent(text), ".rbx");
}

bool IsFile(const std::string& text) {
  if (absl::StartsWithIgnoreCase(text, kIdScheme)) return false;
  std::error_code error;
  if (fs::exists(text, error) && !fs::is_directory(text, error)) return true;
  // What could not be an asset's name is a missing file.
  const absl::StatusOr<AssetId> id = ParseId(text);
  if (id.ok()) return !absl::StrContains(id->text, '/') && (IsReadable(text) || fs::path(text).has_extension());
  return IsReadable(text) || absl::StartsWith(text, "/") || absl::StartsWith(text, ".");
}

absl::StatusOr<Source> LoadSource(Session& session, const std::string& text, const v1::ImportOptions& options) {
  return Load(session, text, options, false);
}

absl::StatusOr<Source> LoadWantedClips(Session& session, const std::string& text, const v1::ImportOptions& options,
                                       const std::string& platform) {
  if (platform.empty()) return Load(session, text, options, true);
  if (IsFile(text)) {
    KEYREEL_ASSIGN_OR_RETURN(LoadedBundle file, LoadBundle(session, text, options));
    KEYREEL_ASSIGN_OR_RETURN(Bundle cooked, About(text, Cook(file.bundle, {}, platform)));
    return Source{.label = text, .document = ToDocument(std::move(cooked)), .indices = {0}};
  }
  if (ChangesContent(options))
    return UsageError("--platform gives what the server cooks, so it takes no import options.");
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  Source source{.label = text, .indices = {0}};
  KEYREEL_RETURN_IF_ERROR(Fetch(session, client, options.mesh(), source, platform));
  return source;
}

absl::StatusOr<Bundle> OnlyBundle(const Source& source) {
  absl::StatusOr<Bundle> bundle = About(source.label, OnlyBundle(source.document));
  if (!bundle.ok()) return UsageError(bundle.status().message());
  return bundle;
}

absl::StatusOr<LoadedBundle> LoadBundle(Session& session, const std::string& text, const v1::ImportOptions& options,
                                        const std::string& platform) {
  KEYREEL_ASSIGN_OR_RETURN(Source source, LoadWantedClips(session, text, options, platform));
  KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, OnlyBundle(source));
  if (!CheckComplete(bundle).ok()) KEYREEL_RETURN_IF_ERROR(About(text, Link(session, bundle)));
  return LoadedBundle{text, std::move(bundle), std::move(source.info), options};
}

absl::StatusOr<v1::ProjectSettings> LoadProjectSettings(Session& session, const std::optional<v1::VersionInfo>& info) {
  if (!info || info->name().empty()) return v1::ProjectSettings();
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  KEYREEL_ASSIGN_OR_RETURN(const v1::Project project, client.GetProject(ProjectOf(info->name())));
  return project.settings();
}

absl::Status Link(Session& session, Bundle& bundle) {
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  return client.Link(bundle);
}

}  // namespace keyreel
