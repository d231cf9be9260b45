// The full-text index. Whatever a search can ask for is a term of it, filters and the starts of words included, so that
// a page is found by walking a few sorted lists side by side, with nothing to gather or sort first.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "keyreel/v1/asset.pb.h"
#include "server/store/database.h"

namespace keyreel {

// Brings an asset's row into step with its name, newest version, notes and labels. AddVersion, SetName, PutNotes and
// MoveLabel call it. An asset without a version is left alone.
absl::Status IndexAsset(Transaction& transaction, int64_t asset);

// What is zero, empty or absent matches everything.
struct SearchFilter {
  // As QueryWords gives them.
  std::vector<std::string> words;
  // Any of these.
  std::vector<int64_t> projects;
  std::string folder;
  v1::AssetType type = v1::ASSET_TYPE_UNSPECIFIED;
  int64_t skeleton = 0;
  std::string author;
  std::string label;
  std::vector<std::string> tags;
  std::optional<double> min_duration;
  std::optional<double> max_duration;
  bool developers = false;
};

// A place in the order of results: assets with every word in their name or tags, then the rest, each by falling ID.
struct SearchPlace {
  bool among_rest = false;
  int64_t asset = INT64_MAX;
};

struct Matches {
  std::vector<SearchPlace> found;
  // Where to go on, unless that was all.
  std::optional<SearchPlace> next;
};

// Finds up to `limit`, from `from` on. It stops short after passing over many that only nearly match.
absl::StatusOr<Matches> FindMatches(Transaction& transaction, const SearchFilter& filter, SearchPlace from,
                                    size_t limit);

}  // namespace keyreel
