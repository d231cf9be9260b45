// Times Keyreel's FBX and BVH animation import against Assimp's, and shows how it grows with the length of a take.
// Usage: import_bench [FOLDER...], whose .fbx and .bvh files are read. Times are processor time.
#include <algorithm>
#include <cmath>
#include <ctime>
#include <fstream>
#include <map>
#include <set>

#include <assimp/Importer.hpp>
#include <assimp/config.h>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "core/formats/table.h"
#include "core/platform/child_process.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

bool ReadOurs(const fs::path& file) {
  Warnings warnings;
  return ReadDocument(file, {.mesh = false}, warnings).ok();
}

// Assimp cannot leave meshes out, but is spared whatever else it can be.
bool ReadTheirs(const fs::path& file) {
  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  for (const char* part :
       {AI_CONFIG_IMPORT_FBX_READ_MATERIALS, AI_CONFIG_IMPORT_FBX_READ_TEXTURES, AI_CONFIG_IMPORT_FBX_READ_WEIGHTS}) {
    importer.SetPropertyBool(part, false);
  }
  return importer.ReadFile(file.string(), 0) != nullptr;
}

// The best of several runs.
double Milliseconds(bool (*read)(const fs::path&), const fs::path& file) {
  double best = HUGE_VAL;
  for (int run = 0; run < 5; ++run) {
    const std::clock_t start = std::clock();
    read(file);
    best = std::min(best, 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return best;
}

// Linux only: 0 elsewhere.
double PeakMebibytes() {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes / 1024;
}

// Reads in a process of its own, which survives Assimp's aborts and has a peak of its own. Gives how far that rose.
absl::StatusOr<double> ReadApart(const std::string& reader, const fs::path& file) {
  KEYREEL_ASSIGN_OR_RETURN(const fs::path self, SiblingProgram("import_bench"));
  KEYREEL_ASSIGN_OR_RETURN(const ChildResult child,
                           RunChild(self, {reader, file}, {.memory_bytes = uint64_t{8} << 30}));
  double rise = 0;
  if (child.code != 0 || !absl::SimpleAtod(child.messages, &rise)) return Invalid(file.string(), " was not read.");
  return rise;
}

void CompareFiles(const std::set<fs::path>& files) {
  std::map<std::string, std::vector<std::pair<double, double>>> times;
  for (const fs::path& file : files) {
    if (!ReadOurs(file) || !ReadApart("--assimp", file).ok()) {
      absl::PrintF("%-52s not read by both\n", file.filename().string());
      continue;
    }
    const auto [ours, theirs] =
        times[file.extension().string()].emplace_back(Milliseconds(ReadOurs, file), Milliseconds(ReadTheirs, file));
    absl::PrintF("%-52s %8.2f ms, Assimp %8.2f ms: %5.1f times as fast\n", file.filename().string(), ours, theirs,
                 theirs / ours);
  }
  for (const auto& [extension, pairs] : times) {
    double ours = 0;
    double theirs = 0;
    double least = HUGE_VAL;
    for (const auto& [own, other] : pairs) {
      ours += own;
      theirs += other;
      least = std::min(least, other / own);
    }
    absl::PrintF("%d %s files: %.1f times as fast in all, and at least %.1f\n", pairs.size(), extension, theirs / ours,
                 least);
  }
}

// Sixty joints that each turn in their own way, with a key at every frame.
absl::StatusOr<Document> MakeTake(int frames) {
  Document document;
  Clip& clip = document.clips.emplace_back(Clip{.name = "Take", .length = FrameRate().Seconds(frames - 1)});
  for (int joint = 0; joint < 60; ++joint) {
    const std::string name = absl::StrCat("Joint", joint);
    document.skeleton.joints.push_back({name, joint == 0 ? Joint::kNoParent : (joint - 1) / 2, {{0, 0.1F, 0}}});
    Keys keys{.times = KeyTimes::Regular(frames, {})};
    for (int frame = 0; frame < frames; ++frame) {
      const double phase = 0.03 * frame + joint;
      const glm::quat turn(glm::dquat(0.3 * glm::dvec3(std::sin(phase), std::sin(0.7 * phase), std::sin(1.3 * phase))));
      keys.values.insert(keys.values.end(), {turn.x, turn.y, turn.z, turn.w});
    }
    TrackPtr& track = clip.tracks[{name, v1::CHANNEL_ROTATION}];
    KEYREEL_ASSIGN_OR_RETURN(track, Track::Create(kRotationWidth, std::move(keys)));
  }
  return document;
}

absl::Status CompareLengths(const std::string& extension) {
  KEYREEL_ASSIGN_OR_RETURN(const auto folder, WorkFolder::Create());
  const fs::path file = folder->path() / ("take" + extension);
  std::vector<std::pair<double, double>> costs;
  for (const int frames : {1800, 18000}) {
    KEYREEL_ASSIGN_OR_RETURN(const Document take, MakeTake(frames));
    Warnings warnings;
    KEYREEL_RETURN_IF_ERROR(WriteDocument(file, take, {}, warnings));
    KEYREEL_ASSIGN_OR_RETURN(const double memory, ReadApart("--keyreel", file));
    const double time = costs.emplace_back(Milliseconds(ReadOurs, file), memory).first;
    absl::PrintF("%s of %5d frames: %7.1f ms, %6.1f MiB", extension, frames, time, memory);
    if (costs.size() == 1 && ReadApart("--assimp", file).ok()) {
      absl::PrintF("; %.1f times as fast as Assimp", Milliseconds(ReadTheirs, file) / time);
    }
    absl::PrintF("\n");
  }
  absl::PrintF("%s ten times as long: %.1f times the time, %.1f times the memory\n", extension,
               costs[1].first / costs[0].first, costs[1].second / costs[0].second);
  return absl::OkStatus();
}

int Run(const std::vector<std::string>& words) {
  if (words.size() == 2 && (words[0] == "--keyreel" || words[0] == "--assimp")) {
    const double before = PeakMebibytes();
    if (!(words[0] == "--keyreel" ? ReadOurs : ReadTheirs)(words[1])) return 1;
    absl::PrintF("%f", PeakMebibytes() - before);
    return 0;
  }
  std::set<fs::path> files;
  for (const std::string& folder : words) {
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
      const fs::path& file = entry.path();
      if (file.extension() == ".fbx" || file.extension() == ".bvh") files.insert(file);
    }
    if (!error) continue;
    absl::FPrintF(stderr, "error: %s: %s\n", folder, error.message());
    return 1;
  }
  CompareFiles(files);
  absl::Status status = CompareLengths(".fbx");
  status.Update(CompareLengths(".bvh"));
  if (!status.ok()) absl::FPrintF(stderr, "error: %s\n", status.message());
  return status.ok() ? 0 : 1;
}

}  // namespace
}  // namespace keyreel

int main(int argc, char** argv) { return keyreel::Run({argv + 1, argv + argc}); }
