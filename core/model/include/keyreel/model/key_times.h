#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace keyreel {

// Frames a second, as a fraction: {30000, 1001} for NTSC. Neither part may be zero.
struct FrameRate {
  uint32_t numerator = 30;
  uint32_t denominator = 1;

  double PerSecond() const { return static_cast<double>(numerator) / denominator; }
  // The one formula for a frame's time. It gives the same bits on every machine.
  double Seconds(int64_t frames) const { return static_cast<double>(frames) * denominator / numerator; }

  bool operator==(const FrameRate&) const = default;
};

// The times of a track's keys, in seconds. Immutable, and cheap to copy.
class KeyTimes {
 public:
  // One key, at time 0.
  KeyTimes() = default;

  // Key i is at start + rate.Seconds(i).
  static KeyTimes Regular(size_t count, FrameRate rate, double start = 0);
  // Keeps only a start and a rate where `likely_rate` reproduces every time exactly.
  static KeyTimes Listed(std::vector<double> times, FrameRate likely_rate = {});

  size_t size() const { return count_; }
  double operator[](size_t key) const {
    return listed_ ? (*listed_)[key] : start_ + rate_.Seconds(static_cast<int64_t>(key));
  }
  double front() const { return (*this)[0]; }
  double back() const { return (*this)[count_ - 1]; }

  bool regular() const { return listed_ == nullptr; }
  // Meaningful only if regular().
  FrameRate rate() const { return rate_; }

  // How many keys are at or before `seconds`. The times must increase.
  size_t CountUpTo(double seconds) const;

 private:
  size_t count_ = 1;
  double start_ = 0;
  FrameRate rate_;
  std::shared_ptr<const std::vector<double>> listed_;
};

}  // namespace keyreel
