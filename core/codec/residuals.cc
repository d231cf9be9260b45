#include "core/codec/residuals.h"

#include <algorithm>
#include <cstring>

#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr int kLongestResidual = 32;

// Expects a residual's length in bits from the size of recent errors. The same error takes more bits where floats lie
// closer together, so it is tracked as an exponent.
class LengthModel {
 public:
  int Expected(float guess) const { return std::clamp((level_ + 8) / 16 - Exponent(guess), 0, kLongestResidual); }

  void Update(int length, float value, float guess) {
    const int level = 16 * (std::min(length, 24) + std::max(Exponent(value), Exponent(guess)));
    level_ = seen_ < 2 ? level : (3 * level_ + level) / 4;
    ++seen_;
  }

 private:
  static int Exponent(float number) { return static_cast<int>((std::bit_cast<uint32_t>(number) >> 23) & 0xFF); }

  // In sixteenths.
  int level_ = 0;
  int seen_ = 0;
};

// Both take and give the lowest bit first, and touch eight bytes at a time.
constexpr size_t kSlackBytes = sizeof(uint64_t);

class BitWriter {
 public:
  explicit BitWriter(size_t most_bytes) : bytes_(most_bytes + kSlackBytes, '\0') {}

  void Put(uint32_t bits, int count) {
    pending_ |= (bits & ((uint64_t{1} << count) - 1)) << pending_count_;
    pending_count_ += count;
    std::memcpy(&bytes_[size_], &pending_, sizeof(pending_));
    size_ += pending_count_ / 8;
    pending_ >>= pending_count_ & ~7U;
    pending_count_ %= 8;
  }

  absl::string_view bytes() const { return {bytes_.data(), size_ + (pending_count_ > 0 ? 1 : 0)}; }

 private:
  std::string bytes_;
  size_t size_ = 0;
  uint64_t pending_ = 0;
  unsigned pending_count_ = 0;
};

// Zero stands for no residual, so that a value that holds is a run whatever came before it.
constexpr int kExpectedSymbol = 1 + kLongestResidual;

class ComponentDecoder {
 public:
  explicit ComponentDecoder(Residuals& residuals)
      : component_(residuals.component),
        prediction_(residuals.predictor, component_),
        symbols_(residuals.symbols.data()),
        size_(8 * residuals.low_bits.size()),
        bits_(residuals.low_bits.append(kSlackBytes, '\0').data()) {}

  // False if the key cannot be decoded.
  [[gnu::always_inline]] bool Decode(size_t key, float* numbers) {
    const float guess = prediction_.Guess(numbers);
    float value = guess;
    if (const auto symbol = static_cast<uint8_t>(symbols_[key]); symbol != 0) {
      const auto count = static_cast<unsigned>(symbol - kExpectedSymbol + model_.Expected(guess) - 1);
      if (count >= kLongestResidual || count > left()) return false;
      uint64_t bits = 0;
      std::memcpy(&bits, bits_ + position_ / 8, sizeof(bits));
      const uint32_t top = uint32_t{1} << count;
      const uint32_t residual = top | (static_cast<uint32_t>(bits >> (position_ % 8)) & (top - 1));
      position_ += count;
      value = std::bit_cast<float>(FlipNegative(FlipNegative(std::bit_cast<uint32_t>(guess)) + Unzigzag(residual)));
      model_.Update(static_cast<int>(count) + 1, value, guess);
    }
    numbers[component_] = value;
    prediction_.Advance(value);
    return true;
  }

  size_t left() const { return size_ - position_; }

 private:
  int component_;
  Prediction prediction_;
  LengthModel model_;
  const char* symbols_;
  size_t size_;
  const char* bits_;
  size_t position_ = 0;
};

// Each number waits for the one before it, so the components go side by side to keep the processor busy.
template <typename... Decoders>
absl::StatusOr<std::vector<float>> DecodeTogether(size_t keys, Decoders... decoders) {
  std::vector<float> values(keys * sizeof...(decoders));
  for (size_t key = 0; key < keys; ++key) {
    float* numbers = &values[key * sizeof...(decoders)];
    if (!(decoders.Decode(key, numbers) && ...)) return Invalid("key ", key, " cannot be decoded.");
  }
  if (((decoders.left() >= 8) || ...)) return Invalid("it has bits that belong to no key.");
  return values;
}

}  // namespace

void PutResiduals(absl::Span<const float> values, int width, int component, const Predictor& predictor,
                  std::string& out) {
  const size_t keys = values.size() / width;
  std::string symbols(keys, '\0');
  BitWriter bits(keys * sizeof(float));
  Prediction prediction(predictor, component);
  LengthModel model;
  for (size_t key = 0; key < keys; ++key) {
    const float* numbers = &values[key * width];
    const float value = numbers[component];
    const float guess = prediction.Guess(numbers);
    prediction.Advance(value);
    const uint32_t residual = Residual(value, guess);
    if (residual == 0) continue;
    const auto length = static_cast<int>(std::bit_width(residual));
    symbols[key] = static_cast<char>(kExpectedSymbol + length - model.Expected(guess));
    bits.Put(residual, length - 1);
    model.Update(length, value, guess);
  }
  PutSection(symbols, Content::kNoise, out);
  PutSection(bits.bytes(), Content::kNoise, out);
}

absl::StatusOr<Residuals> ReadResiduals(FieldReader& in, size_t keys, int component, const Predictor& predictor) {
  Residuals residuals{component, predictor};
  KEYREEL_ASSIGN_OR_RETURN(residuals.symbols, in.SectionOfSize(keys));
  KEYREEL_ASSIGN_OR_RETURN(residuals.low_bits, in.Section(keys * sizeof(float)));
  return residuals;
}

absl::StatusOr<std::vector<float>> DecodeResiduals(std::vector<Residuals> components) {
  const size_t keys = components.front().symbols.size();
  const auto decoder = [&](size_t index) { return ComponentDecoder(components[index]); };
  if (components.size() == 1) return DecodeTogether(keys, decoder(0));
  if (components.size() == 3) return DecodeTogether(keys, decoder(0), decoder(1), decoder(2));
  if (components.size() == 4) return DecodeTogether(keys, decoder(0), decoder(1), decoder(2), decoder(3));
  return Invalid("a key cannot have ", components.size(), " numbers.");
}

}  // namespace keyreel
