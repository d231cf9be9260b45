#include "core/playback/easing.h"

#include <cmath>
#include <numbers>

namespace keyreel {
namespace {

constexpr double kElasticPeriod = 0.3;
constexpr double kElasticInOutPeriod = 0.45;

double Cube(double t) { return t * t * t; }

double ElasticOut(double t, double period) {
  return 1 + std::exp2(-10 * t) * std::sin(2 * std::numbers::pi * (t - period / 4) / period);
}

double BounceOut(double t) {
  constexpr double kSpan = 2.75;
  const auto arc = [t](double centre, double height) {
    const double offset = t * kSpan - centre;
    return offset * offset + height;
  };
  if (t < 1 / kSpan) return arc(0, 0);
  if (t < 2 / kSpan) return arc(1.5, 0.75);
  if (t < 2.5 / kSpan) return arc(2.25, 0.9375);
  return arc(2.625, 0.984375);
}

}  // namespace

double Ease(v1::Easing easing, double fraction) {
  const double t = fraction;
  const bool first_half = t < 0.5;
  switch (easing) {
    case v1::EASING_STEP:
    case v1::EASING_ROBLOX_CONSTANT_OUT:
      return 0;
    case v1::EASING_ROBLOX_CONSTANT_IN:
      return 1;
    case v1::EASING_ROBLOX_CONSTANT_IN_OUT:
      return first_half ? 0 : 1;
    case v1::EASING_ROBLOX_CUBIC_OUT:
    case v1::EASING_ROBLOX_CUBIC_V2_IN:
      return Cube(t);
    case v1::EASING_ROBLOX_CUBIC_IN:
    case v1::EASING_ROBLOX_CUBIC_V2_OUT:
      return 1 - Cube(1 - t);
    case v1::EASING_ROBLOX_CUBIC_IN_OUT:
    case v1::EASING_ROBLOX_CUBIC_V2_IN_OUT:
      return first_half ? 4 * Cube(t) : 1 - 4 * Cube(1 - t);
    case v1::EASING_ROBLOX_ELASTIC_IN:
      return 1 - ElasticOut(1 - t, kElasticPeriod);
    case v1::EASING_ROBLOX_ELASTIC_OUT:
      return ElasticOut(t, kElasticPeriod);
    case v1::EASING_ROBLOX_ELASTIC_IN_OUT:
      return first_half ? (1 - ElasticOut(1 - 2 * t, kElasticInOutPeriod)) / 2
                        : (1 + ElasticOut(2 * t - 1, kElasticInOutPeriod)) / 2;
    case v1::EASING_ROBLOX_BOUNCE_IN:
      return 1 - BounceOut(1 - t);
    case v1::EASING_ROBLOX_BOUNCE_OUT:
      return BounceOut(t);
    case v1::EASING_ROBLOX_BOUNCE_IN_OUT:
      // The game plays In twice, rather than In and then Out.
      return first_half ? (1 - BounceOut(1 - 2 * t)) / 2 : 1 - BounceOut(2 - 2 * t) / 2;
    default:
      return t;
  }
}

}  // namespace keyreel
