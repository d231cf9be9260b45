#include "core/codec/fields.h"

#include <algorithm>
#include <memory>
#include <type_traits>

#include <zstd.h>

#include "core/platform/status.h"

namespace keyreel {
namespace {

// Bounds what a frame's header alone can make the decoder allocate.
constexpr int kMaxWindowLog = 23;
// A frame's own overhead leaves nothing to gain below this.
constexpr size_t kSmallestCompressed = 24;
constexpr size_t kFirstOutputBytes = size_t{1} << 16;
constexpr size_t kLongestShortSection = size_t{1} << 16;

// Making a context asks the processor what it can do, which in a virtual machine takes longer than a short section.
// So each thread keeps one for short sections. A long one gets its own, as it leaves the context holding megabytes.
template <auto Create, auto Free>
auto ContextFor(uint64_t most_bytes) {
  using Context = std::shared_ptr<std::remove_pointer_t<decltype(Create())>>;
  thread_local Context kept;
  if (most_bytes > kLongestShortSection) return Context(Create(), Free);
  if (!kept) kept = Context(Create(), Free);
  return kept;
}

// Empty unless the frame is smaller than `bytes`.
std::string Compress(absl::string_view bytes, Content content) {
  if (bytes.size() < kSmallestCompressed) return {};
  const auto context = ContextFor<ZSTD_createCCtx, ZSTD_freeCCtx>(bytes.size());
  if (!context) return {};
  ZSTD_CCtx_reset(context.get(), ZSTD_reset_session_and_parameters);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, content == Content::kNoise ? 1 : 6);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, kMaxWindowLog);
  if (content == Content::kNoise) {
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_minMatch, 7);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_hashLog, 6);
  }
  std::string frame(bytes.size() - 1, '\0');
  const size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  frame.resize(ZSTD_isError(size) != 0 ? 0 : size);
  return frame;
}

absl::Status TooLong() { return Invalid("a section is longer than it can be."); }

absl::StatusOr<std::string> Decompress(absl::string_view frame, uint64_t most_bytes) {
  // zstd would also take its own pre-release formats, whose decoders obey no limit on the window.
  if (FieldReader(frame).Number<uint32_t>().value_or(0) != ZSTD_MAGICNUMBER) {
    return Invalid("a section is not a zstd frame.");
  }
  const auto context = ContextFor<ZSTD_createDCtx, ZSTD_freeDCtx>(ZSTD_getFrameContentSize(frame.data(), frame.size()));
  if (!context) return absl::ResourceExhaustedError("there is not enough memory to decompress it.");
  ZSTD_DCtx_reset(context.get(), ZSTD_reset_session_only);
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, kMaxWindowLog);
  std::string bytes;
  ZSTD_inBuffer in{frame.data(), frame.size(), 0};
  ZSTD_outBuffer out{nullptr, 0, 0};
  for (size_t more = 1; more != 0;) {
    if (out.pos == out.size) {
      // The byte beyond the limit is how an overlong frame shows itself.
      bytes.resize(std::min<uint64_t>(std::max(2 * bytes.size(), kFirstOutputBytes), most_bytes + 1));
      out = {bytes.data(), bytes.size(), out.pos};
    }
    more = ZSTD_decompressStream(context.get(), &out, &in);
    if (ZSTD_isError(more) != 0) return Invalid("a section cannot be decompressed (", ZSTD_getErrorName(more), ").");
    if (out.pos > most_bytes) return TooLong();
    if (more != 0 && in.pos == in.size && out.pos < out.size) return Invalid("a section ends early.");
  }
  if (in.pos != in.size) return Invalid("a section has bytes after its end.");
  bytes.resize(out.pos);
  return bytes;
}

}  // namespace

void PutVarint(uint64_t number, std::string& out) {
  for (; number >= 0x80; number >>= 7) out.push_back(static_cast<char>(number | 0x80));
  out.push_back(static_cast<char>(number));
}

void PutSection(absl::string_view bytes, Content content, std::string& out) {
  const std::string frame = Compress(bytes, content);
  const absl::string_view stored = frame.empty() ? bytes : frame;
  PutVarint(2 * uint64_t{stored.size()} + (frame.empty() ? 0 : 1), out);
  out.append(stored.data(), stored.size());
}

absl::StatusOr<absl::string_view> FieldReader::Bytes(uint64_t count) {
  if (count > rest_.size()) return Invalid("it ends early.");
  const absl::string_view bytes = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return bytes;
}

absl::StatusOr<uint64_t> FieldReader::Varint(uint64_t highest) {
  uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    KEYREEL_ASSIGN_OR_RETURN(const uint8_t byte, Number<uint8_t>());
    if (shift == 63 && byte > 1) return Invalid("a number has more than 64 bits.");
    number |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) break;
  }
  if (number > highest) return Invalid("it has ", number, " where the most is ", highest, ".");
  return number;
}

absl::StatusOr<std::string> FieldReader::Section(uint64_t most_bytes) {
  KEYREEL_ASSIGN_OR_RETURN(const uint64_t header, Varint());
  KEYREEL_ASSIGN_OR_RETURN(const absl::string_view stored, Bytes(header / 2));
  if (header % 2 == 1) return Decompress(stored, most_bytes);
  if (stored.size() > most_bytes) return TooLong();
  return std::string(stored);
}

absl::StatusOr<std::string> FieldReader::SectionOfSize(uint64_t bytes) {
  KEYREEL_ASSIGN_OR_RETURN(std::string section, Section(bytes));
  if (section.size() != bytes) return Invalid("a section has ", section.size(), " bytes instead of ", bytes, ".");
  return section;
}

}  // namespace keyreel
