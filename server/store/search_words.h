// Text as search sees it. A word has no case, accents or punctuation, so it is never syntax to a database.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace keyreel {

// The words of a query, which only spaces and punctuation separate.
std::vector<std::string> QueryWords(absl::string_view text);

// Adds every query word that finds `phrase`. Its parts start after punctuation, at a capital, between letters and
// digits, and at each letter of a script without spaces. A word runs from the start of any part to any later letter, so
// walk_fast and WalkFast both give w, wa, wal, walk, walkf and on to walkfast, and f to fast.
void AddWordsFinding(absl::string_view phrase, std::set<std::string>& words);

}  // namespace keyreel
