#include "core/formats/gltf/envelope.h"

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <limits>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel::gltf {
namespace {

constexpr uint32_t kMagic = 0x46546C67;
constexpr uint32_t kJsonChunk = 0x4E4F534A;
constexpr uint32_t kBinaryChunk = 0x004E4942;
constexpr uint32_t kVersion = 2;
constexpr uint64_t kHeaderBytes = 12;
constexpr uint64_t kChunkHeaderBytes = 8;
constexpr uint64_t kMaxFileBytes = std::numeric_limits<uint32_t>::max();
constexpr absl::string_view kByteOrderMark = "\xEF\xBB\xBF";

uint32_t Word(absl::string_view bytes, size_t index) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data() + index * sizeof(word), sizeof(word));
  return word;
}

std::string Words(std::initializer_list<uint64_t> words) {
  std::string bytes;
  for (const uint64_t word : words) {
    for (const int shift : {0, 8, 16, 24}) bytes.push_back(static_cast<char>(word >> shift));
  }
  return bytes;
}

absl::Status CutShort(uint64_t size, uint64_t needed) {
  return Invalid("it is cut short: it has ", size, " bytes, and needs ", needed, ". Copy or export it again.");
}

absl::StatusOr<std::string> ReadJson(const ByteSource& bytes, ByteRange range) {
  KEYREEL_RETURN_IF_ERROR(CheckSize(range.size, kMaxFileBytes, "its JSON"));
  KEYREEL_ASSIGN_OR_RETURN(std::string text, bytes.Read(range.offset, range.size));
  if (absl::StartsWith(text, kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  text.erase(text.find_last_not_of('\0') + 1);
  return IsUtf8(text) ? std::move(text) : ToUtf8(text);
}

absl::StatusOr<Envelope> ReadChunks(const ByteSource& bytes, absl::string_view header) {
  if (header.size() < kHeaderBytes) return CutShort(header.size(), kHeaderBytes);
  if (Word(header, 1) != kVersion) {
    return Invalid("it is glTF version ", Word(header, 1), ", and Keyreel reads version 2. Export it as glTF 2.0.");
  }
  const uint64_t end = Word(header, 2);
  if (end > bytes.size()) return CutShort(bytes.size(), end);
  Envelope envelope;
  uint64_t at = kHeaderBytes;
  for (const uint32_t type : {kJsonChunk, kBinaryChunk}) {
    if (at + kChunkHeaderBytes > end) break;
    KEYREEL_ASSIGN_OR_RETURN(const std::string chunk, bytes.Read(at, kChunkHeaderBytes));
    const ByteRange range{at + kChunkHeaderBytes, Word(chunk, 0)};
    at = range.offset + range.size;
    if (at > end) return CutShort(end, at);
    // "BIN" is known by its letters, whatever pads it.
    if ((Word(chunk, 1) & 0xFFFFFF) != (type & 0xFFFFFF)) break;
    if (type == kBinaryChunk) {
      envelope.binary = range;
    } else {
      KEYREEL_ASSIGN_OR_RETURN(envelope.json, ReadJson(bytes, range));
    }
  }
  if (envelope.json.empty()) return Invalid("it is damaged: it has no JSON chunk. Copy or export it again.");
  return envelope;
}

absl::Status CheckLooksLikeJson(absl::string_view start) {
  if (absl::StartsWith(start, "\xFF\xFE") || absl::StartsWith(start, "\xFE\xFF")) {
    return Invalid("it is UTF-16 text, and glTF is UTF-8. Save it as UTF-8.");
  }
  if (absl::StartsWith(start, "version https://git-lfs")) {
    return Invalid("it is a Git LFS pointer, not the file itself. Run git lfs pull.");
  }
  start = absl::StripLeadingAsciiWhitespace(absl::StripPrefix(start, kByteOrderMark));
  if (start.empty() || start.front() == '{') return absl::OkStatus();
  return Invalid("it is not glTF: it starts with neither \"glTF\" nor a JSON object. Check its extension.");
}

class Base64Sink : public ByteSink {
 public:
  explicit Base64Sink(ByteSink& sink) : sink_(sink) {}

  absl::Status Write(absl::string_view bytes) override {
    while (!bytes.empty()) {
      const size_t taken = std::min(bytes.size(), kBlockBytes - pending_.size());
      pending_.append(bytes.data(), taken);
      bytes.remove_prefix(taken);
      if (pending_.size() == kBlockBytes) KEYREEL_RETURN_IF_ERROR(Flush());
    }
    return absl::OkStatus();
  }

  absl::Status Flush() {
    const std::string text = absl::Base64Escape(pending_);
    pending_.clear();
    return sink_.Write(text);
  }

 private:
  // A multiple of three, so that only the last block is padded.
  static constexpr size_t kBlockBytes = 3 << 14;

  ByteSink& sink_;
  std::string pending_;
};

}  // namespace

absl::StatusOr<Envelope> ReadEnvelope(const ByteSource& bytes) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string start, bytes.Read(0, std::min<uint64_t>(bytes.size(), 64)));
  if (absl::StartsWith(start, Words({kMagic}))) return ReadChunks(bytes, start);
  KEYREEL_RETURN_IF_ERROR(CheckLooksLikeJson(start));
  KEYREEL_ASSIGN_OR_RETURN(std::string json, ReadJson(bytes, {0, bytes.size()}));
  return Envelope{.json = std::move(json)};
}

absl::Status WriteEnvelope(Packing packing, std::string json, uint64_t buffer_size,
                           absl::FunctionRef<absl::Status(ByteSink&)> write_buffer, ByteSink& sink) {
  json.pop_back();
  absl::StripTrailingAsciiWhitespace(&json);
  if (packing == Packing::kDataUri) {
    absl::StrAppend(&json, ",\n  \"buffers\": [{\"byteLength\": ", buffer_size,
                    R"(, "uri": "data:application/octet-stream;base64,)");
    KEYREEL_RETURN_IF_ERROR(sink.Write(json));
    Base64Sink encoded(sink);
    KEYREEL_RETURN_IF_ERROR(write_buffer(encoded));
    KEYREEL_RETURN_IF_ERROR(encoded.Flush());
    return sink.Write("\"}]\n}\n");
  }
  absl::StrAppend(&json, R"(,"buffers":[{"byteLength":)", buffer_size, "}]}");
  json.append(-json.size() % 4, ' ');
  const uint64_t size = kHeaderBytes + 2 * kChunkHeaderBytes + json.size() + buffer_size;
  KEYREEL_RETURN_IF_ERROR(CheckSize(size, kMaxFileBytes, "as a .glb, the content"));
  KEYREEL_RETURN_IF_ERROR(sink.Write(Words({kMagic, kVersion, size, json.size(), kJsonChunk})));
  KEYREEL_RETURN_IF_ERROR(sink.Write(json));
  KEYREEL_RETURN_IF_ERROR(sink.Write(Words({buffer_size, kBinaryChunk})));
  return write_buffer(sink);
}

}  // namespace keyreel::gltf
