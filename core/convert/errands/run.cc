#include "core/convert/errands/run.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "core/codec/blob.h"
#include "core/convert/errands/folder.h"
#include "core/formats/import_options.h"
#include "core/formats/importing.h"
#include "core/formats/json/composition_json.h"
#include "core/formats/krc.h"
#include "core/formats/roblox/roblox.h"
#include "core/formats/selection.h"
#include "core/formats/shipping/character.h"
#include "core/formats/table.h"
#include "core/model/id.h"
#include "core/model/manifest.h"
#include "core/model/name_pool.h"
#include "core/model/text.h"
#include "core/platform/file.h"
#include "core/platform/status.h"
#include "errand.pb.h"
#include "keyreel/edit/control_rig.h"

namespace keyreel::errand {
namespace {

namespace fs = std::filesystem;

class Runner {
 public:
  explicit Runner(const fs::path& folder) : files_(folder / kFilesName), pack_(folder) {}

  Report Run(const Errand& errand) {
    const absl::Status status = Dispatch(errand);
    report_.set_code(status.raw_code());
    report_.set_error(Shown(status.message()));
    for (const std::string& warning : warnings_) report_.add_warnings(Shown(warning));
    for (const std::string& note : notes_) report_.add_notes(Shown(note));
    return std::move(report_);
  }

 private:
  // Users know their files by name, and have no use for the server's paths.
  std::string Shown(absl::string_view text) const {
    return ToUtf8(absl::StrReplaceAll(text, {{(files_ / "").string(), ""}}));
  }

  absl::Status Dispatch(const Errand& errand) {
    if (errand.has_read()) return Do(errand.read());
    if (errand.has_return_to_rig()) return Do(errand.return_to_rig());
    if (errand.has_write()) return Do(errand.write());
    if (errand.has_ship()) return Do(errand.ship());
    for (const std::string& extension : FormatExtensions(false)) report_.add_readable(extension);
    for (const std::string& extension : FormatExtensions(true)) report_.add_writable(extension);
    return absl::OkStatus();
  }

  absl::StatusOr<Bundle> Load(const v1::Manifest& manifest) {
    return Assemble(manifest, [&](const v1::BlobRef& blob) -> absl::StatusOr<Payload> {
      // A folder's clips share their mesh.
      if (const auto known = loaded_.find(blob.digest()); known != loaded_.end()) return known->second;
      KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, pack_.Get(blob.digest()));
      KEYREEL_ASSIGN_OR_RETURN(Payload payload, DecodeBlob(bytes));
      return loaded_[blob.digest()] = std::move(payload);
    });
  }

  absl::Status Keep(const Bundle& bundle, Found& found) const {
    KEYREEL_RETURN_IF_ERROR(Validate(bundle));
    Parcel parcel = Split(bundle);
    KEYREEL_RETURN_IF_ERROR(pack_.Add(parcel.manifest, [&](const std::string& digest) -> absl::StatusOr<std::string> {
      return EncodeBlob(parcel.payloads.at(digest));
    }));
    *found.mutable_manifest() = std::move(parcel.manifest);
    return absl::OkStatus();
  }

  absl::Status Do(const Read& errand) {
    const std::string path = (files_ / errand.file()).string();
    KEYREEL_RETURN_IF_ERROR(ValidateImportOptions(errand.options()));
    if (ExtensionByContent(path) == ".json") {
      KEYREEL_ASSIGN_OR_RETURN(const auto file, InputFile::Open(path));
      KEYREEL_ASSIGN_OR_RETURN(const Bundle bundle, About(path, ReadCompositionJson(*file)));
      *report_.add_found()->mutable_composition() = *bundle.composition;
      return absl::OkStatus();
    }
    const auto read = [&](const ReadOptions& options) { return ReadDocument(path, options, warnings_); };
    const auto character = [&](const std::string& name) -> absl::StatusOr<Bundle> {
      for (const Stored& stored : errand.characters()) {
        if (stored.name() != name) continue;
        KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, Load(stored.manifest()));
        return Bundle{std::move(bundle.skeleton), bundle.mesh};
      }
      return Invalid(Quoted(name), " is no ID of a skeleton.");
    };
    const ImportInput input{.label = path, .read = read, .character = character};
    KEYREEL_ASSIGN_OR_RETURN(const std::vector<Performer> performers, FindPerformers(input, errand.options()));
    if (errand.temporary() && performers.size() > 1)
      return Invalid(path, ": a temporary ID holds one character. Pick one with root.");
    for (const Performer& performer : performers) {
      KEYREEL_ASSIGN_OR_RETURN(const Imported imported, Import(input, performer.options, warnings_, notes_));
      if (errand.temporary()) KEYREEL_RETURN_IF_ERROR(About(path, OnlyBundle(imported.document).status()));
      KEYREEL_RETURN_IF_ERROR(About(path, KeepClips(errand, performer, imported)));
    }
    return absl::OkStatus();
  }

  absl::Status KeepClips(const Read& errand, const Performer& performer, const Imported& imported) {
    const Document& document = imported.document;
    const std::string folder = performer.name.empty() ? "" : "/" + performer.name;
    std::vector<std::string> suffixes = {folder};
    if (document.clips.size() > 1) {
      suffixes.clear();
      for (const Clip& clip : document.clips) suffixes.push_back(absl::StrCat(folder, "/", ToNameSegment(clip.name)));
    }
    const std::vector<std::string> claimed = NamePool().Claim(suffixes);
    const std::string extension = ExtensionByContent(files_ / errand.file());
    // The server lends a skeleton's mesh by itself, and always the newest.
    const MeshPtr mesh = imported.mesh_is_borrowed && !errand.temporary() ? nullptr : document.mesh;
    for (size_t index = 0; index < claimed.size(); ++index) {
      Found& found = *report_.add_found();
      found.set_suffix(document.clips.size() > 1 ? claimed[index] : folder);
      if (found.suffix() != suffixes[index])
        warnings_.push_back(absl::StrCat("two clips have one name, so one is ", claimed[index].substr(1), "."));
      found.set_character(performer.name);
      *found.mutable_options() = performer.options;
      Bundle bundle{document.skeleton, mesh, std::nullopt, document.composition, document.dependencies};
      if (!document.clips.empty()) {
        bundle.clip = document.clips[index];
        RecordPick(imported, index, *found.mutable_options());
        for (const std::string& curve : RemovedCurves(imported, index)) found.add_removed_curves(curve);
        if (IsRigged(bundle.skeleton)) {
          KEYREEL_ASSIGN_OR_RETURN(bundle, FromRig(bundle));
          warnings_.push_back(errand.file() + ": its control rig is baked to the joints.");
        }
        found.set_exact(extension == ".keyreel" && bundle.clip->complete);
        found.set_may_be_returning(extension != ".keyreel" && !absl::StartsWith(extension, ".rbx") &&
                                   MayBeReturning(bundle, found.options()));
      }
      KEYREEL_RETURN_IF_ERROR(Keep(bundle, found));
    }
    return absl::OkStatus();
  }

  absl::Status Do(const Return& errand) {
    KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, Load(errand.clip()));
    KEYREEL_ASSIGN_OR_RETURN(const Bundle rig, OutlineOf(errand.rig()));
    KEYREEL_RETURN_IF_ERROR(ReturnToRig(rig.skeleton, bundle, warnings_));
    return Keep(bundle, *report_.add_found());
  }

  absl::Status Do(const Write& errand) {
    KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, Load(errand.manifest()));
    Document document = ToDocument(std::move(bundle));
    if (absl::EndsWith(errand.file(), ".krc")) {
      if (document.composition) KEYREEL_RETURN_IF_ERROR(BakeComposition(document, warnings_));
      if (document.clips.size() == 1 && !document.clips.front().compressed) {
        KEYREEL_ASSIGN_OR_RETURN(bundle, OnlyBundle(document));
        const std::string platform = errand.platform().empty() ? "default" : errand.platform();
        KEYREEL_RETURN_IF_ERROR(CookForKrc(errand.project(), platform, bundle, warnings_));
        document = ToDocument(std::move(bundle));
      }
    }
    WriteOptions options;
    if (errand.has_unit()) options.unit = errand.unit();
    KEYREEL_RETURN_IF_ERROR(CheckUnit(options.unit));
    report_.set_file(errand.file());
    return WriteDocument(files_ / errand.file(), document, options, warnings_);
  }

  absl::Status Do(const Ship& errand) {
    KEYREEL_RETURN_IF_ERROR(CheckCharacterFile(errand.file(), errand.engine()));
    warnings_.assign(errand.warnings().begin(), errand.warnings().end());
    std::vector<NamedBundle> clips;
    for (const Stored& stored : errand.clips()) {
      KEYREEL_ASSIGN_OR_RETURN(Bundle bundle, About(stored.name(), Load(stored.manifest())));
      clips.push_back({stored.name(), std::move(bundle), stored.skeleton()});
    }
    const fs::path path = files_ / errand.file();
    report_.set_file((errand.settings() ? SettingsPathFor(path) : path).filename().string());
    return WriteCharacter(path, std::move(clips), errand.engine(), warnings_);
  }

  const fs::path files_;
  const Pack pack_;
  absl::flat_hash_map<std::string, Payload> loaded_;
  Warnings warnings_;
  std::vector<std::string> notes_;
  Report report_;
};

}  // namespace

absl::Status Run(const fs::path& folder) {
  Errand errand;
  KEYREEL_RETURN_IF_ERROR(ReadMessage(folder / kErrandName, errand));
  return WriteMessage(folder / kReportName, Runner(folder).Run(errand));
}

}  // namespace keyreel::errand
