#include "core/cook/term_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace keyreel {
namespace {

// Sums are kept in this many lanes, which compilers make a vector of. A Signal is padded to a multiple with zeros.
constexpr size_t kLanes = 8;
using Signal = std::vector<float>;

// About what a term takes to store.
constexpr int kTermBits = 16;
// Channels this near are tried at more lags.
constexpr int kNear = 12;

float Dot(const Signal& a, const Signal& b) {
  std::array<float, kLanes> sums{};
  for (size_t at = 0; at < a.size(); at += kLanes) {
#pragma GCC unroll 8
    for (size_t lane = 0; lane < kLanes; ++lane) sums[lane] += a[at + lane] * b[at + lane];
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

struct Candidate {
  Term term;
  Signal signal;
  // Its part along each chosen term, after the terms before that one are taken out.
  std::array<double, Term::kMostTerms> parts{};
  // Of what is left of it: its square, and its product with what is left to predict.
  double square = 0;
  double product = 0;
  double least_square = 0;
};

class Search {
 public:
  Search(absl::Span<const Changes> channels, size_t begin, size_t end)
      : channels_(channels), begin_(begin), count_(end - begin), weights_(count_) {}

  // Weighs each sample by how well it and its neighbours are predicted, as the coder's odds do. Otherwise a few
  // glitches would decide the fit.
  void Reweigh(const std::vector<Term>& terms) {
    std::vector<float> misses(Input({.lag = 0}), Input({.lag = 0}) + count_);
    for (const Term& term : terms) {
      const int32_t* input = Input(term);
      const float weight = static_cast<float>(term.weight) / (1 << Term::kWeightBits);
      for (size_t at = 0; at < count_; ++at) misses[at] -= weight * static_cast<float>(input[at]);
    }
    float recent = std::abs(misses.front());
    for (size_t at = 0; at < count_; ++at) {
      recent += (std::abs(misses[at]) - recent) / 8;
      weights_[at] = 1 / std::sqrt(0.1F + recent * recent + 0.15F * misses[at] * misses[at]);
    }
  }

  // Forward selection, with a Cholesky factor that grows by a column at each step.
  std::vector<Term> Select(const std::vector<Term>& offered) const {
    const Signal target = Weighted({.lag = 0});
    double left = Dot(target, target);
    std::vector<Candidate> candidates;
    candidates.reserve(offered.size());
    for (const Term& term : offered) {
      Candidate& candidate = candidates.emplace_back(Candidate{.term = term, .signal = Weighted(term)});
      candidate.square = Dot(candidate.signal, candidate.signal);
      candidate.product = Dot(candidate.signal, target);
      candidate.least_square = 1e-5 * candidate.square;
    }
    std::vector<Candidate*> chosen;
    std::vector<double> shares;
    while (chosen.size() < Term::kMostTerms && left > 0) {
      Candidate& best = *std::ranges::max_element(candidates, {}, Gain);
      const double bits = -0.5 * static_cast<double>(count_) * std::log2(std::max(1 - Gain(best) / left, 1e-9));
      if (!(bits > kTermBits)) break;
      left -= Gain(best);
      const double length = std::sqrt(best.square);
      shares.push_back(best.product / length);
      const size_t column = chosen.size();
      for (Candidate& other : candidates) {
        if (other.square <= other.least_square) continue;
        const double known =
            std::inner_product(best.parts.begin(), best.parts.begin() + column, other.parts.begin(), 0.0);
        const double part = other.parts[column] = (Dot(other.signal, best.signal) - known) / length;
        other.square -= part * part;
        other.product -= part * shares.back();
      }
      best.square = 0;
      chosen.push_back(&best);
    }
    return Solve(chosen, shares);
  }

 private:
  static double Gain(const Candidate& it) {
    return it.square > it.least_square ? it.product * it.product / it.square : 0;
  }

  // Each weight is rounded before the earlier ones are found, so that they make up for it.
  static std::vector<Term> Solve(const std::vector<Candidate*>& chosen, std::vector<double> shares) {
    constexpr double kUnit = 1 << Term::kWeightBits;
    std::vector<Term> terms;
    for (size_t column = chosen.size(); column-- > 0;) {
      Term term = chosen[column]->term;
      const double weight = std::rint(kUnit * shares[column] / chosen[column]->parts[column]);
      if (!(std::abs(weight) >= 1)) continue;
      term.weight = static_cast<int>(std::clamp<double>(weight, -Term::kHeaviest, Term::kHeaviest));
      for (size_t row = 0; row < column; ++row) shares[row] -= chosen[column]->parts[row] * term.weight / kUnit;
      terms.push_back(term);
    }
    std::ranges::sort(terms, {}, [](const Term& term) { return std::pair(term.distance, term.lag); });
    return terms;
  }

  const int32_t* Input(const Term& term) const {
    return channels_[channels_.size() - 1 - term.distance].Lagged(term.lag) + begin_;
  }

  Signal Weighted(const Term& term) const {
    Signal signal((count_ + kLanes - 1) / kLanes * kLanes);
    const int32_t* input = Input(term);
    for (size_t at = 0; at < count_; ++at) signal[at] = weights_[at] * static_cast<float>(input[at]);
    return signal;
  }

  absl::Span<const Changes> channels_;
  size_t begin_;
  size_t count_;
  std::vector<float> weights_;
};

}  // namespace

std::vector<Term> SearchTerms(absl::Span<const Changes> channels, size_t begin, size_t end) {
  std::vector<Term> offered;
  for (int lag = 1; lag <= Term::kLongestLag; ++lag) offered.push_back({.lag = lag});
  Search search(channels, begin, end);
  search.Reweigh({{.lag = 1, .weight = 1 << Term::kWeightBits}});
  search.Reweigh(search.Select(offered));
  for (int distance = 1; distance < std::ssize(channels); ++distance) {
    for (int lag = -1; lag <= (distance <= kNear ? 4 : 1); ++lag) offered.push_back({.distance = distance, .lag = lag});
  }
  return search.Select(offered);
}

}  // namespace keyreel
