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

class BitReader {
 public:
  explicit BitReader(std::string bytes) : size_(8 * bytes.size()), bytes_(std::move(bytes)) {
    bytes_.append(kSlackBytes, '\0');
  }

  size_t left() const { return size_ - position_; }

  // `count` is at most left().
  uint32_t Take(int count) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes_[position_ / 8], sizeof(bits));
    bits = (bits >> (position_ % 8)) & ((uint64_t{1} << count) - 1);
    position_ += count;
    return static_cast<uint32_t>(bits);
  }

 private:
  size_t size_;
  std::string bytes_;
  size_t position_ = 0;
};

// Zero stands for no residual, so that a value that holds is a run whatever came before it.
constexpr int kExpectedSymbol = 1 + kLongestResidual;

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

absl::Status ReadResiduals(FieldReader& in, size_t keys, int width, int component, const Predictor& predictor,
                           std::vector<float>& values) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string symbols, in.SectionOfSize(keys));
  KEYREEL_ASSIGN_OR_RETURN(std::string low_bits, in.Section(keys * sizeof(float)));
  BitReader bits(std::move(low_bits));
  values.resize(keys * width);
  Prediction prediction(predictor, component);
  LengthModel model;
  for (size_t key = 0; key < keys; ++key) {
    float* numbers = &values[key * width];
    const float guess = prediction.Guess(numbers);
    float value = guess;
    if (symbols[key] != 0) {
      const int length = static_cast<uint8_t>(symbols[key]) - kExpectedSymbol + model.Expected(guess);
      if (length < 1 || length > kLongestResidual || static_cast<size_t>(length - 1) > bits.left()) {
        return Invalid("key ", key, " cannot be decoded.");
      }
      const uint32_t residual = (uint32_t{1} << (length - 1)) | bits.Take(length - 1);
      value = std::bit_cast<float>(FlipNegative(FlipNegative(std::bit_cast<uint32_t>(guess)) + Unzigzag(residual)));
      model.Update(length, value, guess);
    }
    numbers[component] = value;
    prediction.Advance(value);
  }
  if (bits.left() >= 8) return Invalid("it has bits that belong to no key.");
  return absl::OkStatus();
}

}  // namespace keyreel
