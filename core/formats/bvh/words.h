// BVH text as words, with errors that point at their line.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/formats/document.h"
#include "core/formats/lines.h"
#include "core/platform/status.h"

namespace keyreel::bvh {

// Control characters count, as old tools end a file with NUL or Ctrl-Z.
constexpr bool IsBlank(char c) { return static_cast<unsigned char>(c) <= ' '; }

absl::string_view Trim(absl::string_view text);

// Where the block opens, if it does, in the text that follows JOINT on a line. Any other brace is part of the name.
size_t FindOpeningBrace(absl::string_view text);

// Skips blank lines, and those that start with # or //. What it gives is valid until it reads another line.
class Words {
 public:
  // `bytes` must outlive this.
  explicit Words(const ByteSource& bytes) : lines_(bytes) {}

  // A brace or colon is a word of its own. Empty at the end of the file.
  absl::StatusOr<absl::string_view> Next();
  // Takes the next word only if it is `word`, in any letter case.
  absl::StatusOr<bool> Skip(absl::string_view word);
  absl::Status Expect(absl::string_view word);
  // `what` is what the number is, for the error.
  absl::StatusOr<double> Number(absl::string_view what);
  absl::StatusOr<uint64_t> Count(absl::string_view what);

  // The rest of this line, up to the brace that opens a block. May be empty.
  absl::string_view Name();
  // What is left of this line, or else the next, trimmed. Empty at the end of the file.
  absl::StatusOr<absl::string_view> Row();

  size_t line() const { return lines_.number(); }
  uint64_t bytes_left() const { return lines_.bytes_left() + rest_.size(); }

  template <typename... Pieces>
  absl::Status Error(const Pieces&... pieces) const {
    return Here(Invalid(pieces...));
  }
  absl::Status Here(const absl::Status& status) const { return line() == 0 ? status : AtLine(line(), status); }
  // `found` is empty at the end of the file.
  absl::Status Unexpected(absl::string_view wanted, absl::string_view found) const;

 private:
  absl::Status SkipBlanks();
  absl::StatusOr<absl::string_view> Peek();

  Lines lines_;
  absl::string_view rest_;
};

}  // namespace keyreel::bvh
