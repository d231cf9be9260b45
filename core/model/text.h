// Users' text.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace keyreel {

bool IsUtf8(absl::string_view text);

// Leaves UTF-8 alone, and reads anything else as Latin-1, which is what older tools wrote.
std::string ToUtf8(absl::string_view text);

// Escapes control characters, direction overrides and stray bytes, so that a terminal shows `text` and obeys none of
// it.
std::string Printable(absl::string_view text);

// The columns that printable text takes in a terminal.
size_t DisplayWidth(absl::string_view text);

// Cut between characters after at most `bytes`, with "..." if anything was left out.
std::string Shortened(absl::string_view text, size_t bytes);

// Printable, in quotes, and cut short if it is long: for a name within a message.
std::string Quoted(absl::string_view text);

// Such as "1.5 MiB".
std::string FormatBytes(uint64_t bytes);

// Checks the name of a joint, curve or the like, which `what` says: UTF-8, not empty and not too long.
absl::Status ValidateLabel(absl::string_view what, absl::string_view name);

// Refuses a `count` of `things` that is over `limit`.
absl::Status CheckCount(uint64_t count, uint64_t limit, absl::string_view things);

// Refuses a `thing` of more than `limit` bytes.
absl::Status CheckSize(uint64_t bytes, uint64_t limit, absl::string_view thing);

}  // namespace keyreel
