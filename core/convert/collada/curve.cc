#include "core/convert/collada/curve.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "core/model/text.h"
#include "keyreel/model/limits.h"

namespace keyreel::convert::collada {
namespace {

double Bezier(double a, double b, double c, double d, double s) {
  const double r = 1 - s;
  return r * r * r * a + 3 * r * s * (r * b + s * c) + s * s * s * d;
}

// Where a Bezier from 0 to 1, whose control points lie between those, reaches `x`.
double SolveBezier(double b, double c, double x) {
  double low = 0;
  double high = 1;
  for (int step = 0; step < 40; ++step) {
    const double middle = (low + high) / 2;
    (Bezier(0, b, c, 1, middle) < x ? low : high) = middle;
  }
  return (low + high) / 2;
}

// `side` is -1 for in tangents and 1 for out. Collada 1.4.0 gives only values, a third of the span from their key.
std::vector<double> ToHandles(const Curve& curve, const Table& tangents, const std::vector<bool>& hermite, int side) {
  const size_t width = curve.values.width;
  const size_t count = curve.times.size();
  const bool timed = tangents.numbers.size() == 2 * count * width;
  if (!timed && tangents.numbers.size() != count * width) return {};
  std::vector<double> handles(2 * count * width);
  for (size_t span = 0; span + 1 < count; ++span) {
    const size_t key = side < 0 ? span + 1 : span;
    for (size_t at = key * width; at < (key + 1) * width; ++at) {
      const double value = tangents.numbers[timed ? 2 * at + 1 : at];
      double time = side * (curve.times[span + 1] - curve.times[span]) / 3;
      if (timed)
        time = hermite[span] ? side * tangents.numbers[2 * at] / 3 : tangents.numbers[2 * at] - curve.times[key];
      handles[2 * at] = time;
      handles[2 * at + 1] = hermite[span] ? side * value / 3 : value - curve.values.numbers[at];
    }
  }
  return handles;
}

absl::StatusOr<Table> ReadInput(const File& file, Element sampler, absl::string_view semantic) {
  KEYREEL_ASSIGN_OR_RETURN(const Element source, file.Input(sampler, semantic));
  return file.ReadTable(source);
}

absl::Status ReadSpans(const File& file, Element sampler, Curve& curve, Job& job) {
  KEYREEL_ASSIGN_OR_RETURN(const Element source, file.Input(sampler, "INTERPOLATION"));
  const std::vector<std::string> names = File::ReadNames(source);
  // Some exporters name one for each number of each key.
  const size_t stride = std::max<size_t>(names.size() / curve.times.size(), 1);
  std::vector<bool> hermite;
  for (size_t key = 0; key + 1 < curve.times.size(); ++key) {
    const std::string name =
        names.empty() ? "LINEAR" : absl::AsciiStrToUpper(names[std::min(key * stride, names.size() - 1)]);
    hermite.push_back(name == "HERMITE");
    const bool curved = name == "BEZIER" || name == "HERMITE";
    curve.spans.push_back(curved ? Curve::Span::kBezier : name == "STEP" ? Curve::Span::kStep : Curve::Span::kLinear);
    if (!curved && name != "STEP" && name != "LINEAR") job.Warn(Quoted(name) + " keys are read as linear.");
  }
  if (std::find(curve.spans.begin(), curve.spans.end(), Curve::Span::kBezier) == curve.spans.end()) {
    return absl::OkStatus();
  }
  KEYREEL_ASSIGN_OR_RETURN(const Table in, ReadInput(file, sampler, "IN_TANGENT"));
  KEYREEL_ASSIGN_OR_RETURN(const Table out, ReadInput(file, sampler, "OUT_TANGENT"));
  curve.in_handles = ToHandles(curve, in, hermite, -1);
  curve.out_handles = ToHandles(curve, out, hermite, 1);
  if (curve.in_handles.empty() || curve.out_handles.empty()) {
    job.Warn("curved keys that come without their tangents are read as linear.");
    std::replace(curve.spans.begin(), curve.spans.end(), Curve::Span::kBezier, Curve::Span::kLinear);
  }
  return absl::OkStatus();
}

// Collada 1.5 says so on the sampler, and Maya's exporters in the source of its times.
bool Extrapolates(Element sampler, Element times) {
  std::vector<absl::string_view> ways = {sampler.attribute("pre_behavior").value(),
                                         sampler.attribute("post_behavior").value()};
  for (const Element technique : times.children("technique")) {
    ways.insert(ways.end(), {technique.child_value("pre_infinity"), technique.child_value("post_infinity")});
  }
  return std::any_of(ways.begin(), ways.end(),
                     [](absl::string_view way) { return !way.empty() && way != "CONSTANT" && way != "UNDEFINED"; });
}

}  // namespace

void Curve::Evaluate(double time, bool arriving, double* result) const {
  const auto next = static_cast<size_t>((arriving ? std::lower_bound(times.begin(), times.end(), time)
                                                  : std::upper_bound(times.begin(), times.end(), time)) -
                                        times.begin());
  const size_t key = next == 0 ? 0 : next - 1;
  std::copy_n(values.row(key), values.width, result);
  if (next == 0 || next == times.size() || time == times[key] || spans[key] == Span::kStep) return;
  const double length = times[next] - times[key];
  const double share = (time - times[key]) / length;
  for (size_t at = 0; at < values.width; ++at) {
    const double from = values.row(key)[at];
    const double to = values.row(next)[at];
    if (spans[key] == Span::kLinear || time == times[next]) {
      result[at] = std::lerp(from, to, share);
      continue;
    }
    const double* out = &out_handles[2 * (key * values.width + at)];
    const double* in = &in_handles[2 * (next * values.width + at)];
    const double s =
        SolveBezier(std::clamp(out[0] / length, 0.0, 1.0), std::clamp(1 + in[0] / length, 0.0, 1.0), share);
    result[at] = Bezier(from, from + out[1], to + in[1], to, s);
  }
}

absl::StatusOr<Curve> ReadCurve(const File& file, Element sampler, Job& job) {
  KEYREEL_ASSIGN_OR_RETURN(const Element source, file.Input(sampler, "INPUT"));
  KEYREEL_ASSIGN_OR_RETURN(Table times, file.ReadTable(source));
  Curve curve{.times = std::move(times.numbers)};
  KEYREEL_ASSIGN_OR_RETURN(curve.values, ReadInput(file, sampler, "OUTPUT"));
  const std::string label = "sampler " + Quoted(sampler.attribute("id").value());
  if (curve.times.size() != curve.values.count) {
    return file.Fault(sampler, label, " has ", curve.times.size(), " times, but ", curve.values.count, " values.");
  }
  if (curve.times.empty()) return curve;
  if (!std::is_sorted(curve.times.begin(), curve.times.end())) {
    return file.Fault(source, "the keys of ", label, " are not in time order.");
  }
  if (curve.times.front() < -kMaxSeconds || curve.times.back() > kMaxSeconds) {
    return file.Fault(source, label, " has a key more than ", kMaxSeconds, " s from zero.");
  }
  if (Extrapolates(sampler, source))
    job.Warn("curves that cycle or carry on past their keys hold their end values instead.");
  KEYREEL_RETURN_IF_ERROR(ReadSpans(file, sampler, curve, job));
  return curve;
}

}  // namespace keyreel::convert::collada
