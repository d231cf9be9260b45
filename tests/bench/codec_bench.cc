// The size and speed of compressed clips. docs/reference/benchmarks.md has the results.
#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <hwy/targets.h>

#include "keyreel/codec/compressed_clip.h"
#include "keyreel/codec/krc_file.h"
#include "keyreel/cook/compress.h"
#include "tests/bench/captures.h"
#include "tests/bench/sampling.h"

namespace keyreel {
namespace {

// The baseline: every frame as it is, with a straight line between two.
class FloatPlayer {
 public:
  using Pose = std::vector<Transform>;

  FloatPlayer(const Capture& capture, size_t /*index*/)
      : per_second_(capture.clip.frame_rate.PerSecond()), last_(capture.frames.size() - 1) {
    for (const Pose& frame : capture.frames) frames_.insert(frames_.end(), frame.begin(), frame.end());
  }

  void Sample(double seconds, Pose& pose) const {
    const size_t frame = std::min(static_cast<size_t>(seconds * per_second_), last_ - 1);
    const auto along = static_cast<float>(seconds * per_second_ - static_cast<double>(frame));
    const Transform* from = &frames_[frame * pose.size()];
    const Transform* to = from + pose.size();
    for (Transform& joint : pose) {
      const float signed_along = glm::dot(from->rotation, to->rotation) < 0 ? -along : along;
      joint = {glm::mix(from->translation, to->translation, along),
               glm::normalize(from->rotation * (1 - along) + to->rotation * signed_along),
               glm::mix(from->scale, to->scale, along)};
      ++from;
      ++to;
    }
  }

 private:
  double per_second_;
  size_t last_;
  std::vector<Transform> frames_;
};

class RuntimePlayer {
 public:
  using Pose = LocalPose;

  RuntimePlayer(const Capture& capture, size_t index)
      : clip_(CompressedClip::Open(std::make_shared<const std::string>(Bytes(capture, index))).value()) {}

  void Sample(double seconds, Pose& pose) const { clip_.SamplePose(seconds, pose); }

 private:
  static const std::string& Bytes(const Capture& capture, size_t index) {
    static std::map<size_t, std::string> made;
    if (!made.contains(index)) made[index] = *Compress(capture.skeleton, capture.clip).value().clip.compressed;
    return made[index];
  }

  CompressedClip clip_;
};

// For the many processors that stop at AVX2.
class NarrowPlayer : public RuntimePlayer {
 public:
  NarrowPlayer(const Capture& capture, size_t index) : RuntimePlayer(capture, index) {
    hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL);
  }
  ~NarrowPlayer() { hwy::DisableTargets(0); }
};

KEYREEL_BENCHMARK_SAMPLING(FloatPlayer, "float32");
KEYREEL_BENCHMARK_SAMPLING(RuntimePlayer, "runtime");
KEYREEL_BENCHMARK_SAMPLING(NarrowPlayer, "runtime-no-avx512");

benchmark::Counter FramesPerSecond(const std::vector<Capture>& captures) {
  return {static_cast<double>(CountFrames(captures)), benchmark::Counter::kIsIterationInvariantRate};
}

// An iteration is every clip, and the argument is the bound in micrometres. The bytes are those of whole .krc files.
void CompressAll(benchmark::State& state, v1::Layout layout) {
  const std::vector<Capture>& captures = Captures(state);
  if (captures.empty()) return;
  const CompressOptions options{.max_error = static_cast<double>(state.range(0)) / 1e6, .layout = layout};
  std::vector<Compressed> results;
  while (state.KeepRunning()) {
    results.clear();
    for (const Capture& capture : captures)
      results.push_back(Compress(capture.skeleton, capture.clip, options).value());
  }
  size_t bytes = 0;
  double error = 0;
  for (size_t clip = 0; clip < captures.size(); ++clip) {
    bytes += EncodeKrc({.skeleton = captures[clip].skeleton, .clip = results[clip].clip}).value().size();
    error = std::max(error, results[clip].report.at_frames.error);
  }
  state.counters["frames"] = FramesPerSecond(captures);
  state.SetLabel(std::to_string(bytes) + " bytes, " + std::to_string(error * 100) + " cm");
}

void Bounds(benchmark::internal::Benchmark* benchmark) {
  benchmark->Unit(benchmark::kMillisecond)->ArgName("um")->ArgsProduct({{10, 30, 100, 300, 1000, 3000}});
}

BENCHMARK_CAPTURE(CompressAll, runtime, v1::LAYOUT_RUNTIME)->Name("Compress/runtime")->Apply(Bounds);
BENCHMARK_CAPTURE(CompressAll, packed, v1::LAYOUT_PACKED)->Name("Compress/packed")->Apply(Bounds);

void OpenAll(benchmark::State& state, v1::Layout layout) {
  const std::vector<Capture>& captures = Captures(state);
  if (captures.empty()) return;
  std::vector<Clip> clips;
  clips.reserve(captures.size());
  for (const Capture& capture : captures) {
    clips.push_back(Compress(capture.skeleton, capture.clip, {.layout = layout}).value().clip);
  }
  while (state.KeepRunning()) {
    for (const Clip& clip : clips) benchmark::DoNotOptimize(CompressedClip::Open(clip.compressed).value());
  }
  state.counters["frames"] = FramesPerSecond(captures);
}

BENCHMARK_CAPTURE(OpenAll, runtime, v1::LAYOUT_RUNTIME)->Name("Open/runtime")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(OpenAll, packed, v1::LAYOUT_PACKED)->Name("Open/packed")->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace keyreel
