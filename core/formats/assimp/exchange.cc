#include "core/formats/assimp/exchange.h"

#include <cstring>
#include <optional>

#include "absl/strings/numbers.h"
#include "core/codec/container.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel::assimp {
namespace {

// A result is a run of records: one of these, a length, and that many bytes.
enum Kind : char {
  kWarning = 'W',
  kSideFile = 'S',
  kLine = 'L',
  kError = 'E',
  // A .keyreel container with the skeleton and the mesh, and then one for each clip.
  kCharacter = 'M',
  kClip = 'C',
  kEnd = '.',
};

constexpr size_t kHeaderBytes = 1 + sizeof(uint64_t);
constexpr size_t kLongestMessage = 4096;

absl::Status WriteRecord(Kind kind, absl::string_view bytes, ByteSink& sink) {
  std::string header(kHeaderBytes, kind);
  const uint64_t length = bytes.size();
  std::memcpy(&header[1], &length, sizeof length);
  KEYREEL_RETURN_IF_ERROR(sink.Write(header));
  return sink.Write(bytes);
}

absl::Status WriteBundle(Kind kind, const Bundle& bundle, ByteSink& sink) {
  MemoryBytes container;
  KEYREEL_RETURN_IF_ERROR(WriteContainer(bundle, container));
  return WriteRecord(kind, container.bytes(), sink);
}

absl::Status Damaged() {
  return absl::DataLossError("keyreel-convert gave back a damaged result. Export the file again, or as .glb.");
}

std::string Message(absl::string_view text) { return Printable(Shortened(ToUtf8(text), kLongestMessage)); }

absl::Status ReadBundle(Kind kind, absl::string_view bytes, Document& document) {
  absl::StatusOr<Bundle> bundle = ReadContainer(MemoryBytes(std::string(bytes)));
  if (!bundle.ok()) return Damaged();
  if (kind == kCharacter) {
    if (!document.skeleton.joints.empty()) return Damaged();
    document.skeleton = std::move(bundle->skeleton);
    document.mesh = std::move(bundle->mesh);
  } else {
    if (!bundle->clip || bundle->skeleton != document.skeleton) return Damaged();
    document.clips.push_back(*std::move(bundle->clip));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status WriteResult(const absl::StatusOr<Document>& document, const Warnings& warnings, ByteSink& sink) {
  if (!document.ok()) {
    if (const std::optional<size_t> line = LineOf(document.status())) {
      KEYREEL_RETURN_IF_ERROR(WriteRecord(kLine, absl::StrCat(*line), sink));
    }
    return WriteRecord(kError, document.status().message(), sink);
  }
  for (const std::string& warning : warnings) KEYREEL_RETURN_IF_ERROR(WriteRecord(kWarning, warning, sink));
  for (const std::filesystem::path& file : document->side_files) {
    KEYREEL_RETURN_IF_ERROR(WriteRecord(kSideFile, file.string(), sink));
  }
  Bundle bundle{document->skeleton, document->mesh};
  KEYREEL_RETURN_IF_ERROR(WriteBundle(kCharacter, bundle, sink));
  bundle.mesh = nullptr;
  for (const Clip& clip : document->clips) {
    bundle.clip = clip;
    KEYREEL_RETURN_IF_ERROR(WriteBundle(kClip, bundle, sink));
  }
  return WriteRecord(kEnd, "", sink);
}

absl::StatusOr<Document> ReadResult(absl::string_view bytes, Warnings& warnings) {
  Document document;
  Warnings found;
  size_t line = 0;
  while (bytes.size() >= kHeaderBytes) {
    const auto kind = static_cast<Kind>(bytes[0]);
    uint64_t length = 0;
    std::memcpy(&length, &bytes[1], sizeof length);
    if (length > bytes.size() - kHeaderBytes) break;
    const absl::string_view record = bytes.substr(kHeaderBytes, length);
    bytes.remove_prefix(kHeaderBytes + length);
    if (kind == kWarning) {
      found.push_back(Message(record));
    } else if (kind == kSideFile) {
      document.side_files.emplace_back(std::string(record));
    } else if (kind == kCharacter || kind == kClip) {
      KEYREEL_RETURN_IF_ERROR(ReadBundle(kind, record, document));
    } else if (kind == kError) {
      return line == 0 ? Invalid(Message(record)) : AtLine(line, Invalid(Message(record)));
    } else if (kind == kEnd && !document.skeleton.joints.empty()) {
      warnings.insert(warnings.end(), found.begin(), found.end());
      return document;
    } else if (kind != kLine || !absl::SimpleAtoi(record, &line)) {
      break;
    }
  }
  return Damaged();
}

}  // namespace keyreel::assimp
