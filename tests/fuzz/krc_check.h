// What a .krc file promises in either layout: any bytes are refused, or play finite numbers at any time.
#pragma once

#include <cmath>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include <hwy/targets.h>

#include "core/codec/compressed/stream.h"
#include "core/model/sha256.h"
#include "keyreel/codec/compressed_clip.h"
#include "keyreel/codec/krc_file.h"

namespace keyreel {

inline std::vector<float> PlayedNumbers(const CompressedClip& clip) {
  std::vector<float> numbers;
  std::vector<float> curves(clip.curve_names().size());
  LocalPose pose;
  for (const double seconds : {0.0, 0.01, 0.05, 0.26, 0.5, 0.99, 7.7, 1e9}) {
    clip.SamplePose(seconds, pose);
    clip.SampleCurves(seconds, absl::MakeSpan(curves));
    if (clip.SampleJoint(seconds, pose.size() - 1) != pose.Get(pose.size() - 1)) std::abort();
    numbers.insert(numbers.end(), pose.plane(0), pose.plane(0) + LocalPose::kPlanes * pose.stride());
    numbers.insert(numbers.end(), curves.begin(), curves.end());
  }
  return numbers;
}

// Every instruction set must play the same.
inline void CheckStream(const std::shared_ptr<const std::string>& bytes) {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  const absl::StatusOr<CompressedClip> clip = CompressedClip::Open(bytes);
  if (!clip.ok()) return;
  const std::vector<float> numbers = PlayedNumbers(*clip);
  for (const float number : numbers) {
    if (!std::isfinite(number)) std::abort();
  }
  for (const int64_t target : targets) {
    hwy::SetSupportedTargetsForTest(target);
    if (PlayedNumbers(*clip) != numbers) std::abort();
  }
}

// The stream is tried even if the outline before it is damaged, as a game may keep streams alone. The checksum is
// corrected, since it would turn away every change before a parser saw it.
inline void CheckKrc(absl::string_view file, StreamLayout layout) {
  constexpr size_t kStartBytes = 5;
  constexpr size_t kChecksumBytes = 8;
  constexpr uint64_t kMostSamples = 2000;
  if (file.size() < kStartBytes + kChecksumBytes) return;
  file.remove_suffix(kChecksumBytes);
  FieldReader fields(file.substr(kStartBytes));
  if (!fields.Section(1 << 20).ok() || !fields.Bytes(fields.Varint().value_or(UINT64_MAX)).ok()) return;
  const auto stream = std::make_shared<const std::string>(fields.rest());
  const absl::StatusOr<StreamStart> start = ReadStreamStart(fields);
  if (!start.ok() || start->layout != layout) return;
  CheckStream(stream);

  const absl::StatusOr<Bundle> bundle = DecodeKrc(std::string(file) + Sha256::Of(file).substr(0, kChecksumBytes));
  // A few bytes may rightly stand for millions of equal frames, which would only slow the search.
  if (!bundle.ok() || start->head.timeline.samples() > kMostSamples) return;
  const absl::StatusOr<Clip> plain = Decompress(bundle->skeleton, *bundle->clip);
  if (plain.ok() && !Validate(*plain, bundle->skeleton).ok()) std::abort();
}

}  // namespace keyreel
