#include "client/workflow/source.h"

#include "absl/strings/match.h"
#include "client/workflow/source_cache.h"
#include "client/workflow/source_paths.h"
#include "core/formats/import_options.h"
#include "core/formats/selection.h"
#include "core/formats/table.h"
#include "core/model/folder_options.h"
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
  Source source;
  source.label = text;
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

bool ChangesContent(v1::ImportOptions options) {
  options.clear_mesh();
  options.clear_unit();
  return options.ByteSizeLong() > 0;
}

// Reads one source, however many times it is imported.
class Loader {
 public:
  Loader(Session& session, const std::string& text, const v1::ImportOptions& options, SourceCache& characters)
      : session_(session), options_(WithoutEmptyLists(options)), characters_(characters) {
    input_ = {text, IsFile(text), [this](const ReadOptions& reading) { return ReadOnce(reading); },
              [this](const std::string& name) { return ReadCharacter(name); }};
  }
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;

  absl::StatusOr<std::vector<Performer>> Performers() const {
    KEYREEL_RETURN_IF_ERROR(Check());
    return FindPerformers(input_, options_);
  }

  absl::StatusOr<Source> Load(bool only_wanted) {
    KEYREEL_RETURN_IF_ERROR(Check());
    if (options_.split_characters())
      return UsageError("--split-characters makes several assets, which only upload can. Pick one with --root.");
    input_.only_wanted = only_wanted;
    return Load(options_);
  }

  absl::StatusOr<Source> Load(const v1::ImportOptions& options) {
    Warnings warnings;
    std::vector<std::string> notes;
    KEYREEL_ASSIGN_OR_RETURN(Imported imported, Import(input_, options, warnings, notes));
    for (const std::string& note : notes) session_.Note(note);
    session_.WarnAll(warnings);
    return Source{std::move(imported), input_.label, read_.saved, read_.info, skeleton_info_, SourceRoot(session_)};
  }

 private:
  absl::Status Check() const {
    const absl::Status valid = ValidateImportOptions(options_);
    return valid.ok() ? valid : UsageError(valid.message());
  }

  absl::StatusOr<Document> ReadOnce(const ReadOptions& reading) {
    if (read_.label.empty()) {
      KEYREEL_ASSIGN_OR_RETURN(read_, Read(session_, input_.label, reading));
    }
    if (read_.document.composition && ChangesContent(options_)) {
      return UsageError(input_.label +
                        " is a composed asset, so it takes no import options. Give them to its clips, or bake it.");
    }
    // Only then is it needed again, and a copy would keep keys in memory that the import replaces.
    if (options_.split_characters()) return read_.document;
    return std::move(read_.document);
  }

  // A source that an option names for its skeleton and mesh.
  absl::StatusOr<Bundle> ReadCharacter(const std::string& name) {
    KEYREEL_ASSIGN_OR_RETURN(Source named, characters_.Load(session_, name, options_));
    if (name == options_.skeleton()) skeleton_info_ = std::move(named.info);
    return Bundle{std::move(named.document.skeleton), named.document.mesh};
  }

  Session& session_;
  const v1::ImportOptions options_;
  SourceCache& characters_;
  ImportInput input_;
  Source read_;
  std::optional<v1::VersionInfo> skeleton_info_;
};

absl::StatusOr<Source> Load(Session& session, const std::string& text, const v1::ImportOptions& options,
                            bool only_wanted) {
  SourceCache characters;
  return Loader(session, text, options, characters).Load(only_wanted);
}

}  // namespace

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
    return Source{{ToDocument(std::move(cooked)), {0}}, text};
  }
  if (ChangesContent(options))
    return UsageError("--platform gives what the server cooks, so it takes no import options.");
  KEYREEL_ASSIGN_OR_RETURN(const Client client, session.client());
  Source source{{.indices = {0}}, text};
  KEYREEL_RETURN_IF_ERROR(Fetch(session, client, options.mesh(), source, platform));
  return source;
}

absl::StatusOr<std::vector<LoadedPerformer>> LoadPerformers(Session& session, const std::string& text,
                                                            const v1::ImportOptions& options, SourceCache& characters) {
  Loader loader(session, text, options, characters);
  KEYREEL_ASSIGN_OR_RETURN(const std::vector<Performer> performers, loader.Performers());
  std::vector<LoadedPerformer> loaded;
  loaded.reserve(performers.size());
  for (const Performer& performer : performers) loaded.push_back({performer, loader.Load(performer.options)});
  return loaded;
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
