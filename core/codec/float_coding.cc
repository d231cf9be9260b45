#include "core/codec/float_coding.h"

#include <cstring>

#include "core/codec/prediction.h"
#include "core/codec/residuals.h"
#include "core/platform/status.h"
#include "keyreel/model/track.h"

namespace keyreel {
namespace {

constexpr uint8_t kPlain = 0;
constexpr uint8_t kWeighted = 1;
// Plus the component that is predicted from the others.
constexpr uint8_t kUnitLength = 2;

// With fewer keys, prediction cannot pay for its own fields.
constexpr size_t kFewestPredicted = 8;
// Hand-set keys often repeat whole values, which zstd alone finds. Longer tracks are not worth the time of trying.
constexpr size_t kMostPlain = 512;

std::string Plain(absl::Span<const float> values) {
  std::string out(1, kPlain);
  PutSection(BytesOf(values), Content::kGeneral, out);
  return out;
}

std::string Predicted(absl::Span<const float> values, int width) {
  const auto predictors = ChoosePredictors(values, width);
  std::string out(1, kWeighted);
  int unit_component = -1;
  for (int component = 0; component < width; ++component) {
    if (predictors[component].unit_length) {
      unit_component = component;
      continue;
    }
    for (const int8_t weight : predictors[component].weights) PutNumber(weight, out);
    PutResiduals(values, width, component, predictors[component], out);
  }
  if (unit_component >= 0) {
    out[0] = static_cast<char>(kUnitLength + unit_component);
    PutResiduals(values, width, unit_component, predictors[unit_component], out);
  }
  return out;
}

}  // namespace

void PutFloats(absl::Span<const float> values, int width, std::string& out) {
  const size_t keys = values.size() / width;
  std::string best = keys < kFewestPredicted ? Plain(values) : Predicted(values, width);
  if (keys >= kFewestPredicted && (keys <= kMostPlain || best.size() > BytesOf(values).size())) {
    if (std::string plain = Plain(values); plain.size() < best.size()) best = std::move(plain);
  }
  out += best;
}

absl::StatusOr<std::vector<float>> ReadFloats(FieldReader& in, size_t keys, int width) {
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t method, in.Varint(width == kRotationWidth ? kUnitLength + 3 : kWeighted));
  if (method == kPlain) {
    KEYREEL_ASSIGN_OR_RETURN(const std::string bytes, in.SectionOfSize(keys * width * sizeof(float)));
    std::vector<float> values(keys * width);
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }
  const int unit_component = static_cast<int>(method) - kUnitLength;
  std::vector<Residuals> components;
  components.reserve(width);
  for (int component = 0; component < width; ++component) {
    if (component == unit_component) continue;
    Predictor predictor;
    for (int8_t& weight : predictor.weights) {
      KEYREEL_ASSIGN_OR_RETURN(weight, in.Number<int8_t>());
    }
    KEYREEL_ASSIGN_OR_RETURN(components.emplace_back(), ReadResiduals(in, keys, component, predictor));
  }
  if (unit_component >= 0) {
    KEYREEL_ASSIGN_OR_RETURN(components.emplace_back(), ReadResiduals(in, keys, unit_component, {.unit_length = true}));
  }
  return DecodeResiduals(std::move(components));
}

}  // namespace keyreel
