#include "core/convert/job.h"

#include <algorithm>
#include <list>

#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/model/text.h"
#include "core/platform/file.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel::convert {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostWarnings = 100;

bool IsWithin(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

// Files made on Windows and macOS often name others in the wrong case.
fs::path Entry(const fs::path& folder, const fs::path& name) {
  std::error_code error;
  if (fs::exists(folder / name, error)) return folder / name;
  std::set<fs::path> alike;
  for (fs::directory_iterator it(folder, error); !error && it != fs::directory_iterator(); it.increment(error)) {
    if (absl::EqualsIgnoreCase(it->path().filename().string(), name.string())) alike.insert(it->path());
  }
  return alike.size() == 1 ? *alike.begin() : folder / name;
}

// All that Assimp sees of the file system: the input, and what the job lets it have.
class ConfinedFiles : public Assimp::IOSystem {
 public:
  ConfinedFiles(Job& job, std::string name, absl::string_view bytes)
      : job_(job), name_(std::move(name)), bytes_(bytes) {}

  bool Exists(const char* name) const override { return IsInput(name) || job_.FindSideFile(name); }
  char getOsSeparator() const override { return '/'; }
  void Close(Assimp::IOStream* stream) override { delete stream; }

  Assimp::IOStream* Open(const char* name, const char* mode) override {
    if (mode[0] != 'r') return nullptr;
    if (IsInput(name)) return Stream(bytes_);
    const std::optional<fs::path> path = job_.FindSideFile(name);
    if (!path) return nullptr;
    absl::StatusOr<std::string> bytes = job_.ReadSideFile(*path);
    if (bytes.ok()) return Stream(opened_.emplace_back(*std::move(bytes)));
    job_.Warn(std::string(bytes.status().message()));
    return nullptr;
  }

 private:
  static Assimp::IOStream* Stream(absl::string_view bytes) {
    return new Assimp::MemoryIOStream(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  }

  bool IsInput(const char* name) const { return fs::path(name).lexically_normal() == name_; }

  Job& job_;
  std::string name_;
  absl::string_view bytes_;
  std::list<std::string> opened_;
};

}  // namespace

Job::Job(Request request) : request_(std::move(request)) {
  std::error_code error;
  folder_ = fs::canonical(request_.origin.has_parent_path() ? request_.origin.parent_path() : ".", error);
}

std::string Job::extension() const { return absl::AsciiStrToLower(request_.origin.extension().string()); }

std::string Job::stem() const { return ToUtf8(request_.origin.stem().string()); }

void Job::Warn(const std::string& warning) {
  if (!warned_.insert(warning).second || warnings_.size() > kMostWarnings) return;
  warnings_.push_back(warnings_.size() < kMostWarnings ? warning : "there are more warnings than are shown.");
}

std::optional<fs::path> Job::FindSideFile(std::string name) const {
  std::replace(name.begin(), name.end(), '\\', '/');
  const fs::path wanted = (folder_ / name).lexically_normal();
  if (folder_.empty() || !IsWithin(wanted, folder_)) return std::nullopt;
  fs::path path = folder_;
  for (const fs::path& step : wanted.lexically_relative(folder_)) {
    std::error_code error;
    path = fs::canonical(Entry(path, step), error);
    if (error || !IsWithin(path, folder_)) return std::nullopt;
  }
  std::error_code error;
  return fs::is_regular_file(path, error) ? std::optional(path) : std::nullopt;
}

absl::StatusOr<std::string> Job::ReadSideFile(const fs::path& path) {
  KEYREEL_ASSIGN_OR_RETURN(const auto file, InputFile::Open(path));
  KEYREEL_RETURN_IF_ERROR(CheckSize(file->size(), kMaxBlobBytes, path.string()));
  side_files_.insert(path);
  return file->Read(0, file->size());
}

absl::StatusOr<const aiScene*> Job::Load(absl::string_view bytes) {
  const std::string name = request_.origin.stem().string() + extension();
  if (!importer_) importer_.emplace();
  // The importer owns it.
  importer_->SetIOHandler(new ConfinedFiles(*this, name, bytes));
  importer_->SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer_->SetPropertyBool(AI_CONFIG_IMPORT_REMOVE_EMPTY_BONES, false);
  importer_->SetPropertyBool(AI_CONFIG_IMPORT_FBX_EMBEDDED_TEXTURES_LEGACY_NAMING, true);
  importer_->SetPropertyBool(AI_CONFIG_IMPORT_MD5_NO_ANIM_AUTOLOAD, true);
  importer_->SetPropertyBool(AI_CONFIG_IMPORT_SMD_LOAD_ANIMATION_LIST, false);
  const aiScene* scene = importer_->ReadFile(name, aiProcess_Triangulate);
  if (scene != nullptr && scene->mRootNode != nullptr) return scene;
  const std::string cause = ToUtf8(absl::StripAsciiWhitespace(importer_->GetErrorString()));
  return Invalid("Assimp cannot read it (", Shortened(cause, 300), "). Copy or export it again.");
}

}  // namespace keyreel::convert
