// Writes a 120 Hz take with 100 joints, each turning smoothly under sensor noise: make_take SECONDS OUT.keyreel
// Prints its decoded size in bytes.
#include <cmath>
#include <iostream>
#include <random>

#include "absl/strings/numbers.h"
#include "keyreel/codec/keyreel_file.h"

namespace keyreel {
namespace {

constexpr FrameRate kRate = {120, 1};
constexpr int kJoints = 100;

TrackPtr Wander(int width, size_t frames, std::mt19937& random) {
  std::uniform_real_distribution<double> speed(0.5, 6);
  std::normal_distribution<double> noise(0, 1e-3);
  const glm::dvec3 speeds(speed(random), speed(random), speed(random));
  Keys keys{.times = KeyTimes::Regular(frames, kRate)};
  for (size_t frame = 0; frame < frames; ++frame) {
    glm::dvec3 wave = 0.6 * glm::sin(speeds * keys.times[frame]);
    for (int axis = 0; axis < 3; ++axis) wave[axis] += noise(random);
    const glm::quat turn(glm::dquat{wave});
    const glm::vec4 value = width == kRotationWidth ? glm::vec4(turn.x, turn.y, turn.z, turn.w) : glm::vec4(wave, 0);
    for (int part = 0; part < width; ++part) keys.values.push_back(value[part]);
  }
  return Track::Create(width, std::move(keys)).value();
}

Bundle MakeTake(uint32_t seconds) {
  std::mt19937 random(seconds);
  const size_t frames = size_t{seconds} * kRate.numerator + 1;
  Bundle take{.clip =
                  Clip{.name = "Take", .length = static_cast<double>(seconds), .frame_rate = kRate, .complete = true}};
  for (int joint = 0; joint < kJoints; ++joint) {
    const std::string name = "Joint" + std::to_string(joint);
    take.skeleton.joints.push_back({name, joint % 10 == 1 ? 0 : joint - 1, {.translation = {0, 0.1F, 0}}});
    take.clip->tracks[{name, v1::CHANNEL_ROTATION}] = Wander(kRotationWidth, frames, random);
  }
  take.clip->tracks[{"Joint0", v1::CHANNEL_TRANSLATION}] = Wander(kVectorWidth, frames, random);
  return take;
}

}  // namespace
}  // namespace keyreel

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char** argv) {
  uint32_t seconds = 0;
  if (argc != 3 || !absl::SimpleAtoi(argv[1], &seconds)) {
    std::cerr << "Usage: make_take SECONDS OUT.keyreel\n";
    return 2;
  }
  const keyreel::Bundle take = keyreel::MakeTake(seconds);
  if (const absl::Status status = keyreel::WriteKeyreelFile(argv[2], take); !status.ok()) {
    std::cerr << status << "\n";
    return 1;
  }
  std::cout << keyreel::DecodedBytes(*take.clip) << "\n";
  return 0;
}
