#include "tests/bench/captures.h"

#include <filesystem>
#include <set>
#include <utility>

#include "core/formats/bvh/bvh.h"
#include "core/platform/file.h"
#include "keyreel/playback/sampler.h"
#include "tests/support/files.h"

namespace keyreel {
namespace {

namespace fs = std::filesystem;

constexpr double kCmuMetres = 0.056444;

Capture Read(const fs::path& path) {
  ReadOptions options;
  options.import.set_unit(kCmuMetres);
  Warnings warnings;
  Document document = ReadBvh(*InputFile::Open(path).value(), path, options, warnings).value();
  Capture capture{std::move(document.skeleton), std::move(document.clips.at(0))};
  const ClipSampler sampler(capture.skeleton, capture.clip);
  for (int frame = 0; capture.clip.frame_rate.Seconds(frame) <= capture.clip.length + kKeyTolerance; ++frame) {
    std::vector<Transform>& pose = capture.frames.emplace_back(RestPose(capture.skeleton));
    sampler.SamplePose(capture.clip.frame_rate.Seconds(frame), absl::MakeSpan(pose));
  }
  return capture;
}

std::vector<Capture> ReadAll() {
  std::vector<Capture> captures;
  if (CorpusDirectory().empty()) return captures;
  std::error_code missing;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(CorpusDirectory() / "cmu", missing), {})) {
    if (path.extension() == ".bvh") captures.push_back(Read(path));
  }
  return captures;
}

}  // namespace

const std::vector<Capture>& Captures(benchmark::State& state) {
  static const std::vector<Capture> captures = ReadAll();
  if (captures.empty()) state.SkipWithError("set KEYREEL_CORPUS to a folder that has CMU's BVH files in cmu/");
  return captures;
}

size_t CountFrames(const std::vector<Capture>& captures) {
  size_t frames = 0;
  for (const Capture& capture : captures) frames += capture.frames.size();
  return frames;
}

}  // namespace keyreel
