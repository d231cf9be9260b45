#include "core/formats/shipping/character.h"

#include <map>
#include <memory>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "core/edit/flatten.h"
#include "core/formats/fbx/write/writer.h"
#include "core/formats/krc.h"
#include "core/formats/shipping/engines.h"
#include "core/formats/shipping/one_skeleton.h"
#include "core/formats/shipping/plain_clip.h"
#include "core/formats/shipping/settings_file.h"
#include "core/formats/shipping/turning.h"
#include "core/formats/stepping.h"
#include "core/formats/table.h"
#include "core/model/name_list.h"
#include "core/model/text.h"
#include "core/platform/file.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

std::string ExtensionOf(const fs::path& path) { return absl::AsciiStrToLower(path.extension().string()); }

class Exporter {
 public:
  Exporter(Engine engine, Warnings& warnings) : engine_(engine), warnings_(warnings) {}

  void Add(NamedBundle clip) {
    const std::string name = clip.name;
    Warnings own;
    const absl::Status status = TryToAdd(std::move(clip), own);
    for (const std::string& warning : own) warnings_.push_back(absl::StrCat(name, ": ", warning));
    if (!status.ok()) failures_.push_back(absl::StrCat(name, ": ", status.message()));
  }

  absl::StatusOr<Document> Gather() {
    Document document = clips_.empty() ? Document() : OnOneSkeleton(clips_, failures_, warnings_);
    if (failures_.empty()) return document;
    return absl::FailedPreconditionError(absl::StrJoin(failures_, "\n"));
  }

  const Json& settings() const { return settings_; }

 private:
  absl::Status TryToAdd(NamedBundle clip, Warnings& warnings) {
    KEYREEL_ASSIGN_OR_RETURN(const Json sections, SectionsToJson(clip.bundle));
    KEYREEL_ASSIGN_OR_RETURN(clip.bundle, AsPlainClip(std::move(clip.bundle), clip.name, warnings));
    Clip& motion = *clip.bundle.clip;
    motion.name = AnimationName(engine_, clip.name, motion.settings.loop());
    const auto [owner, added] = owners_.emplace(AnimationKey(engine_, motion.name), clip.name);
    if (!added) {
      return Invalid("it would be called ", Quoted(motion.name), ", which cannot be told from the name of ",
                     Quoted(owner->second), ". Rename one of them.");
    }
    if (engine_ != Engine::kNone) settings_.push_back(ClipToJson(clip, sections));
    clips_.push_back(std::move(clip));
    return absl::OkStatus();
  }

  Engine engine_;
  Warnings& warnings_;
  std::vector<NamedBundle> clips_;
  std::vector<std::string> failures_;
  // The clips' names, by AnimationKey.
  std::map<std::string, std::string> owners_;
  Json settings_ = Json::array();
};

void WarnOfSeveralRoots(const Document& document, Warnings& warnings) {
  std::set<std::string> roots;
  for (const Joint& joint : document.skeleton.joints) {
    if (joint.parent == Joint::kNoParent) continue;
    const Joint& parent = document.skeleton.joints[joint.parent];
    if (parent.parent == Joint::kNoParent) roots.insert(parent.name);
  }
  if (roots.size() < 2) return;
  warnings.push_back(absl::StrCat("a skeleton in Unreal has one root, and this has ", ListNames(roots),
                                  ". Import the clips with --root or --exclude."));
}

absl::Status FollowEngine(Engine engine, const FileSpace& space, Document& document, Warnings& warnings) {
  KEYREEL_RETURN_IF_ERROR(DecompressClips(document));
  for (Clip& clip : document.clips) {
    KEYREEL_ASSIGN_OR_RETURN(clip, WithSteppedKeys(std::move(clip)));
    clip.settings.clear_interpolation();
    KEYREEL_ASSIGN_OR_RETURN(clip, FlattenLayers(clip, document.skeleton, warnings));
    // The settings file has these, so the FBX writer need not warn of losing them.
    if (space.centimetres) {
      clip.settings.Clear();
      clip.events.clear();
    }
  }
  const glm::mat3 front = TurnToFront(document.skeleton);
  if (front != glm::mat3(1)) warnings.emplace_back("the character is turned to face the engine's front.");
  if (engine == Engine::kUnreal) WarnOfSeveralRoots(document, warnings);
  if (engine == Engine::kUnity && !space.centimetres)
    warnings.emplace_back("Unity reads glTF only with a package such as glTFast. It reads .fbx by itself.");
  return TurnAxes(space.z_up ? TurnToZUp() * front : front, document);
}

absl::Status WriteZUp(const fs::path& path, const Document& document, Warnings& warnings) {
  KEYREEL_ASSIGN_OR_RETURN(const auto file, OutputFile::Create(path));
  Warnings own;
  const absl::Status written = WriteZUpFbx(document, *file, own);
  KEYREEL_RETURN_IF_ERROR(absl::StartsWith(written.message(), path.string()) ? written : AboutFile(path, written));
  for (const std::string& warning : own) warnings.push_back(absl::StrCat(path.string(), ": ", warning));
  return file->Commit();
}

// The user did not name this file, and a game may have one of its own there.
absl::Status CheckOwnSettings(const fs::path& path) {
  const std::string text = ReadWholeFile(path).value_or("");
  if (text.empty() || absl::StrContains(text, "\"keyreel_export\"")) return absl::OkStatus();
  return Invalid(path.string(), " was not written by an export, so it is not replaced. Move it, or use another name.");
}

}  // namespace

absl::Status CheckCharacterFile(const fs::path& path, const std::string& engine) {
  KEYREEL_RETURN_IF_ERROR(ParseEngine(engine).status());
  const std::string extension = ExtensionOf(path);
  if (extension == ".glb" || extension == ".gltf" || extension == ".fbx")
    return engine.empty() ? absl::OkStatus() : CheckOwnSettings(SettingsPathFor(path));
  if (extension != ".rbxm" && extension != ".rbxmx")
    return Invalid(path.string(), ": a character is written as .glb, .gltf, .fbx, .rbxm or .rbxmx. Use one of those.");
  if (engine.empty()) return absl::OkStatus();
  return Invalid(path.string(), ": only Roblox reads ", extension, " files. For ", engine, ", use .glb or .fbx.");
}

fs::path SettingsPathFor(const fs::path& path) { return fs::path(path).replace_extension(".json"); }

absl::Status WriteCharacter(const fs::path& path, std::vector<NamedBundle> clips, const std::string& engine,
                            Warnings& warnings) {
  KEYREEL_RETURN_IF_ERROR(CheckCharacterFile(path, engine));
  KEYREEL_ASSIGN_OR_RETURN(const Engine target, ParseEngine(engine));
  if (clips.empty()) return Invalid(path.string(), ": there is no clip to write.");
  absl::c_stable_sort(clips, [](const NamedBundle& a, const NamedBundle& b) { return a.name < b.name; });
  Exporter exporter(target, warnings);
  for (NamedBundle& clip : clips) exporter.Add(std::move(clip));
  KEYREEL_ASSIGN_OR_RETURN(Document document, exporter.Gather());
  if (target == Engine::kNone) return WriteDocument(path, document, {}, warnings);

  const bool fbx = ExtensionOf(path) == ".fbx";
  const FileSpace space{.centimetres = fbx, .z_up = fbx && target == Engine::kUnreal};
  KEYREEL_RETURN_IF_ERROR(FollowEngine(target, space, document, warnings));
  // It appears only once the character has.
  KEYREEL_ASSIGN_OR_RETURN(const auto settings, OutputFile::Create(SettingsPathFor(path)));
  KEYREEL_RETURN_IF_ERROR(
      settings->Write(SettingsText(absl::AsciiStrToLower(engine), space, document.skeleton, exporter.settings())));
  if (fbx) document.skeleton.sockets.clear();
  KEYREEL_RETURN_IF_ERROR(space.z_up ? WriteZUp(path, document, warnings)
                                     : WriteDocument(path, document, {}, warnings));
  return settings->Commit();
}

}  // namespace keyreel
