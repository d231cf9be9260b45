#include "core/formats/lines.h"

#include <algorithm>
#include <utility>

#include "absl/strings/strip.h"
#include "core/formats/document.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel {
namespace {

constexpr uint64_t kBlockBytes = uint64_t{1} << 18;
// Room for a frame of the largest skeleton, with a hundred characters for each of nine channels a joint.
constexpr size_t kMaxLineBytes = size_t{16} << 20;

void AppendUtf8(uint32_t character, std::string& out) {
  if (character < 0x80) return out.push_back(static_cast<char>(character));
  int more = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  out.push_back(static_cast<char>((0xFF80 >> more) | (character >> (6 * more))));
  while (more-- > 0) out.push_back(static_cast<char>(0x80 | ((character >> (6 * more)) & 0x3F)));
}

}  // namespace

absl::StatusOr<std::optional<absl::string_view>> Lines::Next() {
  for (size_t searched = 0;;) {
    if (start_ < buffer_.size() && std::exchange(after_carriage_return_, false) && buffer_[start_] == '\n') ++start_;
    const absl::string_view rest = absl::string_view(buffer_).substr(start_);
    searched =
        std::find_if(rest.begin() + searched, rest.end(), [](char c) { return c == '\n' || c == '\r'; }) - rest.begin();
    if (searched > kMaxLineBytes) {
      return AtLine(number_ + 1, Invalid("the line is over ", FormatBytes(kMaxLineBytes),
                                         " long. Check that the file is text, and break it into lines."));
    }
    const bool ended = searched < rest.size();
    if (ended || offset_ == bytes_.size()) {
      if (rest.empty()) return std::nullopt;
      after_carriage_return_ = ended && rest[searched] == '\r';
      start_ += searched + (ended ? 1 : 0);
      ++number_;
      return rest.substr(0, searched);
    }
    KEYREEL_RETURN_IF_ERROR(ReadBlock());
  }
}

absl::Status Lines::ReadBlock() {
  KEYREEL_ASSIGN_OR_RETURN(const std::string read,
                           bytes_.Read(offset_, std::min(kBlockBytes, bytes_.size() - offset_)));
  absl::string_view block = read;
  if (offset_ == 0 && !absl::ConsumePrefix(&block, "\xEF\xBB\xBF")) {
    if (absl::ConsumePrefix(&block, "\xFF\xFE")) {
      encoding_ = Encoding::kUtf16Little;
    } else if (absl::ConsumePrefix(&block, "\xFE\xFF")) {
      encoding_ = Encoding::kUtf16Big;
    }
  }
  offset_ += read.size();
  buffer_.erase(0, std::exchange(start_, 0));
  if (encoding_ == Encoding::kBytes) {
    buffer_.append(block.data(), block.size());
  } else {
    AppendUtf16(block);
  }
  return absl::OkStatus();
}

void Lines::AppendUtf16(absl::string_view block) {
  constexpr uint32_t kHigh = 0xD800;
  constexpr uint32_t kLow = 0xDC00;
  constexpr uint32_t kReplacement = 0xFFFD;
  const size_t low_byte = encoding_ == Encoding::kUtf16Little ? 0 : 1;
  for (size_t at = 0; at + 1 < block.size(); at += 2) {
    const uint32_t unit = static_cast<uint8_t>(block[at + low_byte]) | static_cast<uint8_t>(block[at + 1 - low_byte])
                                                                           << 8;
    const uint32_t half = unit & 0xFC00;
    const uint32_t high = std::exchange(high_surrogate_, half == kHigh ? unit : 0);
    if (high != 0 && half == kLow) {
      AppendUtf8(0x10000 + ((high - kHigh) << 10) + (unit - kLow), buffer_);
      continue;
    }
    if (high != 0) AppendUtf8(kReplacement, buffer_);
    if (half != kHigh) AppendUtf8(half == kLow ? kReplacement : unit, buffer_);
  }
}

}  // namespace keyreel
