// The packed layout's channels, as yes-or-no decisions and their odds. The encoder and the decoder both run this code,
// which has only integers, so every machine agrees. docs/formats/krc.md describes it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "absl/types/span.h"
#include "core/codec/compressed/lattice.h"

namespace keyreel {

// Odds are out of 1 << kOddsBits, and no closer to certainty than kLeastOdds. So a byte holds only so many values, and
// a small stream cannot cause much work.
inline constexpr int kOddsBits = 16;
inline constexpr int64_t kLeastOdds = 64;
inline constexpr uint64_t kMostValuesPerByte = 8192;

// A channel is predicted afresh for each block of about this many samples.
inline constexpr size_t kBlockSamples = 768;

// One part of the prediction of a channel's change from the sample before.
struct Term {
  static constexpr int kMostTerms = 24;
  static constexpr int kFurthest = 96;
  static constexpr int kLongestLag = 16;
  static constexpr int kWeightBits = 6;
  static constexpr int kHeaviest = 1023;

  // The channel that is this many before it. 0 is itself.
  int distance = 0;
  // That channel's change this many samples ago: at least 1 for itself, and at least -1 for another.
  int lag = 1;
  int weight = 0;
};

// Each sample's change from the one before, with zeros around them. The first change counts as zero too, since a
// capture often starts with a calibration pose.
class Changes {
 public:
  explicit Changes(size_t samples) : changes_(Term::kLongestLag + samples + 1) {}

  void Set(size_t sample, int32_t change) { changes_[Term::kLongestLag + sample] = sample < 2 ? 0 : change; }
  const int32_t* Lagged(int lag) const { return &changes_[Term::kLongestLag - lag]; }

 private:
  std::vector<int32_t> changes_;
};

// Where a number is expected, and how far off it may well be, both in 256ths.
struct Guess {
  int64_t mean = 0;
  int64_t spread = 256;

  static constexpr int64_t kCertain = int64_t{1} << 44;

  // The odds, out of kCertain, that the number is at least `least`. This is a logistic curve with the exponential's
  // series cut short, which gives it the heavy tails that captured motion has.
  int64_t AtLeast(int64_t least) const {
    const int64_t edge = 256 * least - 128 - mean;
    const int64_t x = std::min<int64_t>(256 * std::abs(edge) / spread, UINT16_MAX);
    const int64_t series = 512 + x * (256 + x * (128 + x * (43 + x * 11 / 256) / 256) / 256) / 256;
    const int64_t tail = 256 * kCertain / series;
    return edge >= 0 ? tail : kCertain - tail;
  }
};

// A Coder has `bool Decide(uint32_t odds_of_yes, bool answer)`. An encoder writes the answer and returns it; a decoder
// ignores it, and returns what it reads. So it is with `number` here, which is from `low` to `high`.
template <typename Coder>
int32_t CodeNumber(Coder& coder, int64_t number, int64_t low, int64_t high, const Guess& guess) {
  int64_t from_low = Guess::kCertain;
  int64_t past_high = 0;
  const auto at_least = [&](int64_t least) {
    if (least <= low || least > high) return least <= low;
    const int64_t from_least = guess.AtLeast(least);
    constexpr int64_t kAll = 1 << kOddsBits;
    const int64_t odds = from_low > past_high ? (from_least - past_high) * kAll / (from_low - past_high) : kAll / 2;
    const bool yes =
        coder.Decide(static_cast<uint32_t>(std::clamp(odds, kLeastOdds, kAll - kLeastOdds)), number >= least);
    (yes ? from_low : past_high) = from_least;
    (yes ? low : high) = yes ? least : least - 1;
    return yes;
  };
  // Which side of the mean; then outwards in strides that double; then by halves.
  const bool above = at_least((guess.mean + 255) >> 8);
  for (int64_t stride = 1 + guess.spread / 256; at_least(above ? low + stride : high + 1 - stride) == above;)
    stride *= 2;
  // NOLINTNEXTLINE(bugprone-infinite-loop): at_least narrows them.
  while (low < high) at_least(low + (high - low + 1) / 2);
  return static_cast<int32_t>(low);
}

// Codes channels one after another, each with the help of those before it.
template <typename Coder>
class ChannelModel {
 public:
  ChannelModel(Coder& coder, size_t samples) : coder_(coder), surprises_(samples, 256) {}

  // `values` has an entry for each sample, which a decoder fills in. `choose(earlier, begin, end)` gives an encoder's
  // terms for a block, where `earlier` ends with this channel.
  template <typename Choose>
  void Code(absl::Span<int32_t> values, Choose choose) {
    if (changes_.size() > Term::kFurthest) changes_.erase(changes_.begin());
    Changes& own = changes_.emplace_back(values.size());
    for (size_t sample = 1; sample < values.size(); ++sample) own.Set(sample, values[sample] - values[sample - 1]);
    for (size_t sample = 0; sample < std::min<size_t>(values.size(), 2); ++sample) {
      const int64_t mean = sample == 0 ? 0 : int64_t{256} * values[0];
      int64_t& spread = start_spreads_[sample];
      values[sample] = CodeValue(values[sample], {mean, spread});
      spread += (256 + std::abs(int64_t{256} * values[sample] - mean) - spread) / 4;
    }
    quick_ = slow_ = 4 * 256;
    const size_t blocks = (values.size() + kBlockSamples - 1) / kBlockSamples;
    for (size_t block = 0; block < blocks; ++block) {
      const size_t begin = std::max<size_t>(values.size() * block / blocks, 2);
      const size_t end = values.size() * (block + 1) / blocks;
      if (begin < end) CodeBlock(CodeTerms(choose(absl::MakeConstSpan(changes_), begin, end)), begin, end, values);
    }
  }

 private:
  int32_t CodeValue(int32_t value, const Guess& guess) {
    return CodeNumber(coder_, value, -kMaxLatticeValue, kMaxLatticeValue, guess);
  }

  std::vector<Term> CodeTerms(std::vector<Term> terms) {
    terms.resize(CodeNumber(coder_, std::ssize(terms), 0, Term::kMostTerms, {5 * 256, 2 * 256}));
    Term last{.lag = 0};
    for (Term& term : terms) {
      // They are in order of distance and then of lag.
      const int distance = CodeNumber(coder_, term.distance, last.distance, std::ssize(changes_) - 1,
                                      {256 * last.distance + 64, last.distance == 0 ? 256 : 3 * 256});
      const int least_lag = distance == last.distance ? std::min(last.lag + 1, Term::kLongestLag) : -1;
      const int usual_lag = distance == last.distance ? least_lag : 0;
      term.lag =
          CodeNumber(coder_, term.lag, least_lag, Term::kLongestLag, {256 * usual_lag, distance == 0 ? 256 : 96});
      term.distance = distance;
      term.weight = CodeNumber(coder_, term.weight, -Term::kHeaviest, Term::kHeaviest, {0, 16 * 256});
      last = term;
    }
    return terms;
  }

  void CodeBlock(const std::vector<Term>& terms, size_t begin, size_t end, absl::Span<int32_t> values) {
    std::vector<const int32_t*> inputs;
    inputs.reserve(terms.size());
    for (const Term& term : terms) inputs.push_back(changes_[changes_.size() - 1 - term.distance].Lagged(term.lag));
    constexpr int64_t kFurthestMean = int64_t{256} * kMaxLatticeValue;
    for (size_t sample = begin; sample < end; ++sample) {
      int64_t change = 0;
      for (size_t term = 0; term < terms.size(); ++term) change += int64_t{terms[term].weight} * inputs[term][sample];
      const int64_t mean = std::clamp(int64_t{256} * values[sample - 1] + change * (256 >> Term::kWeightBits),
                                      -kFurthestMean, kFurthestMean);
      // How far off this channel has been of late, and how much more than usual the channels before it were just now.
      const int64_t usual = (quick_ + slow_) / 2 + 12;
      const int64_t spread = usual * (146 + 110 * int64_t{surprises_[sample]} / 256) / 256 * 170 / 256;
      values[sample] = CodeValue(values[sample], {mean, std::max<int64_t>(spread, 1)});
      changes_.back().Set(sample, values[sample] - values[sample - 1]);

      const int64_t miss = std::abs(int64_t{256} * values[sample] - mean);
      const int64_t surprise = std::min<int64_t>(256 * (miss + 64) / (usual + 64), 4096);
      surprises_[sample] += static_cast<int32_t>((surprise - surprises_[sample]) / 4);
      quick_ += (miss - quick_) / 4;
      slow_ += (std::min(miss, 8 * usual) - slow_) / std::min<int64_t>(static_cast<int64_t>(sample), 24);
    }
  }

  Coder& coder_;
  // Of the last few channels.
  std::vector<Changes> changes_;
  // For each sample, in 256ths.
  std::vector<int32_t> surprises_;
  std::array<int64_t, 2> start_spreads_ = {256 * 256, 256 * 256};
  int64_t quick_ = 0;
  int64_t slow_ = 0;
};

// The channels of `lattice` in the order that they are coded: joint after joint, and then the curves.
std::vector<Channel*> CodingOrder(Lattice& lattice);

}  // namespace keyreel
