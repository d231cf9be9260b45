#include "keyreel/model/key_times.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace keyreel {

KeyTimes KeyTimes::Regular(size_t count, FrameRate rate, double start) {
  KeyTimes times;
  times.count_ = count;
  times.start_ = start;
  times.rate_ = rate;
  return times;
}

KeyTimes KeyTimes::Listed(std::vector<double> times, FrameRate likely_rate) {
  if (likely_rate.numerator == 0 || likely_rate.denominator == 0) likely_rate = {};
  KeyTimes result = Regular(times.size(), likely_rate, times.empty() ? 0 : times.front());
  for (size_t key = 0; key < times.size(); ++key) {
    if (std::bit_cast<uint64_t>(result[key]) != std::bit_cast<uint64_t>(times[key])) {
      result.listed_ = std::make_shared<const std::vector<double>>(std::move(times));
      break;
    }
  }
  return result;
}

size_t KeyTimes::CountUpTo(double seconds) const {
  if (listed_) return std::upper_bound(listed_->begin(), listed_->end(), seconds) - listed_->begin();
  const double estimate = (seconds - start_) * rate_.PerSecond() + 1;
  size_t count = estimate > 0 ? static_cast<size_t>(std::min(estimate, static_cast<double>(count_))) : 0;
  // Rounding can put the estimate a key out.
  while (count > 0 && (*this)[count - 1] > seconds) --count;
  while (count < count_ && (*this)[count] <= seconds) ++count;
  return count;
}

}  // namespace keyreel
