#include "core/formats/bvh/numbers.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/charconv.h"

namespace keyreel::bvh {
namespace {

// Up to this many digits, and their power of ten, are exact in a double, so one division rounds correctly.
constexpr size_t kExactDigits = 15;

// Nearly every number in a file is of this kind, and it takes a third of the general parser's time.
std::optional<double> ParseShortDecimal(absl::string_view digits) {
  if (digits.size() > kExactDigits) return std::nullopt;
  int64_t whole = 0;
  int64_t divisor = 0;
  for (const char c : digits) {
    if (absl::ascii_isdigit(c)) {
      whole = 10 * whole + (c - '0');
      divisor *= 10;
    } else if (c == '.' && divisor == 0 && digits.size() > 1) {
      divisor = 1;
    } else {
      return std::nullopt;
    }
  }
  return static_cast<double>(whole) / static_cast<double>(std::max<int64_t>(divisor, 1));
}

std::optional<double> ParseAnyDecimal(absl::string_view digits) {
  if (digits.front() == '-' || digits.find_first_of("xX") != absl::string_view::npos) return std::nullopt;
  std::string text(digits);
  std::replace(text.begin(), text.end(), ',', '.');
  double number = 0;
  const absl::from_chars_result result = absl::from_chars(text.data(), text.data() + text.size(), number);
  const bool overflow = result.ec != std::errc() && number > 1;
  if (result.ptr != text.data() + text.size() || overflow || !std::isfinite(number)) return std::nullopt;
  return number;
}

// `precision` is one count of decimals, or none for the fewest that identify `number`.
template <typename Number, typename... Precision>
void AppendFixed(std::string& out, Number number, Precision... precision) {
  // Enough for any float in any unit that the format table lets through.
  std::array<char, 128> buffer;
  const char* end =
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), number, std::chars_format::fixed, precision...).ptr;
  absl::string_view text(buffer.data(), end - buffer.data());
  if (text.find('.') != absl::string_view::npos) {
    text = text.substr(0, text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.remove_suffix(1);
  }
  if (text == "-0") text = "0";
  out.append(text.data(), text.size());
}

}  // namespace

std::optional<double> ParseNumber(absl::string_view word) {
  const bool negative = !word.empty() && word.front() == '-';
  if (negative || (!word.empty() && word.front() == '+')) word.remove_prefix(1);
  if (word.empty()) return std::nullopt;
  std::optional<double> number = ParseShortDecimal(word);
  if (!number) number = ParseAnyDecimal(word);
  return number && negative ? -*number : number;
}

void AppendLength(float metres, double unit, std::string& out) {
  const double length = metres / unit;
  const size_t start = out.size();
  if (std::abs(length) <= FLT_MAX) {
    AppendFixed(out, static_cast<float>(length));
    const double again = ParseNumber(absl::string_view(out).substr(start)).value_or(0) * unit;
    if (std::abs(again) <= FLT_MAX && static_cast<float>(again) == metres) return;
    out.resize(start);
  }
  AppendFixed(out, length, std::max(0, FLT_DECIMAL_DIG - static_cast<int>(std::ceil(std::log10(std::abs(length))))));
}

void AppendAngle(double degrees, std::string& out) { AppendFixed(out, degrees, 6); }

void AppendSeconds(double seconds, std::string& out) { AppendFixed(out, seconds); }

}  // namespace keyreel::bvh
