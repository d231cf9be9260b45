#include "client/cli/source.h"

#include "absl/strings/match.h"
#include "core/formats/selection.h"
#include "core/formats/table.h"
#include "core/model/id.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

absl::Status Fetch(Console& console, const Client& client, bool mesh, Source& source) {
  KEYREEL_ASSIGN_OR_RETURN(Asset asset,
                           client.Get(source.label, {.mesh = mesh, .call = console.WithProgress(source.label)}));
  if (asset.offline)
    console.Warn(absl::StrCat("the server cannot be reached, so ", source.label, " is from the cache."));
  source.document = ToDocument(std::move(asset.bundle));
  source.info = std::move(asset.info);
  return absl::OkStatus();
}

// Such as takes/walk.glb, when there is no such file: it is far more likely to be a slip than an asset's name.
absl::Status FetchUnlikelyName(Console& console, bool mesh, Source& source) {
  KEYREEL_ASSIGN_OR_RETURN(ClientOptions options, console.client_options());
  options.patience = absl::ZeroDuration();
  const absl::Status status = Fetch(console, Client(std::move(options)), mesh, source);
  if (!absl::IsNotFound(status) && !absl::IsUnavailable(status)) return status;
  return absl::NotFoundError(absl::StrCat(source.label, ": there is no such file."));
}

absl::StatusOr<Source> Read(Console& console, const std::string& text, const SourceFlags& flags) {
  Source source{.label = text};
  if (IsFile(text)) {
    Warnings warnings;
    KEYREEL_ASSIGN_OR_RETURN(source.document,
                             ReadDocument(text, {.import = flags.import_options(), .mesh = !flags.no_mesh}, warnings));
    console.Warn(warnings);
  } else if (IsReadable(text)) {
    KEYREEL_RETURN_IF_ERROR(FetchUnlikelyName(console, !flags.no_mesh, source));
  } else {
    KEYREEL_ASSIGN_OR_RETURN(const Client client, console.client());
    KEYREEL_RETURN_IF_ERROR(Fetch(console, client, !flags.no_mesh, source));
  }
  return source;
}

absl::Status Pick(const SourceFlags& flags, Source& source) {
  if (!flags.picks_clip()) return absl::OkStatus();
  if (flags.clip_index) {
    source.first_index = *flags.clip_index;
    KEYREEL_RETURN_IF_ERROR(CheckClipIndex(source.document, source.first_index));
  } else {
    KEYREEL_ASSIGN_OR_RETURN(source.first_index, FindClip(source.document, flags.clip));
  }
  source.document.clips = {Clip(std::move(source.document.clips[source.first_index]))};
  return absl::OkStatus();
}

}  // namespace

void SourceFlags::Define(Flags& flags) {
  flags.Text("--clip", "NAME", clip, "Only the clip with this name");
  flags.Count("--clip-index", clip_index, "Only this clip, counting from 0 in file order");
  flags.Number("--unit", "METRES", unit, "The metres in one unit of a BVH file (default 0.01)");
  flags.Text("--skeleton", "SOURCE", skeleton, "Put the clips on this skeleton; a clip stands for its skeleton");
}

void SourceFlags::DefineNoMesh(Flags& flags) { flags.Switch("--no-mesh", no_mesh, "Leave the mesh out"); }

v1::ImportOptions SourceFlags::import_options() const {
  v1::ImportOptions options;
  if (unit) options.set_unit(*unit);
  return options;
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

absl::StatusOr<Source> LoadSource(Console& console, const std::string& text, const SourceFlags& flags) {
  if (!flags.clip.empty() && flags.clip_index) return UsageError("give --clip or --clip-index, not both.");
  KEYREEL_ASSIGN_OR_RETURN(Source source, Read(console, text, flags));
  KEYREEL_RETURN_IF_ERROR(About(text, Pick(flags, source)));
  if (flags.skeleton.empty()) return source;
  const SourceFlags for_character{.unit = flags.unit, .no_mesh = flags.no_mesh || source.document.mesh != nullptr};
  KEYREEL_ASSIGN_OR_RETURN(const Source character, Read(console, flags.skeleton, for_character));
  KEYREEL_RETURN_IF_ERROR(About(absl::StrCat(text, " on ", flags.skeleton),
                                BindDocument(source.document, {character.document.skeleton, character.document.mesh})));
  return source;
}

absl::StatusOr<Source> LoadWantedClips(Console& console, const std::string& text, const SourceFlags& flags) {
  KEYREEL_ASSIGN_OR_RETURN(Source source, LoadSource(console, text, flags));
  // A whole clip that Keyreel itself wrote is empty on purpose.
  const std::vector<Clip>& clips = source.document.clips;
  if (flags.picks_clip() || (clips.size() == 1 && clips.front().complete)) return source;
  for (const std::string& note : DropIdleClips(source.document)) console.Note(absl::StrCat(text, ": ", note));
  return source;
}

absl::StatusOr<Bundle> OnlyBundle(const Source& source) {
  absl::StatusOr<Bundle> bundle = About(source.label, OnlyBundle(source.document));
  if (!bundle.ok()) return UsageError(bundle.status().message());
  return bundle;
}

}  // namespace keyreel
