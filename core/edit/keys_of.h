// Going through several maps together.
#pragma once

#include <set>

namespace keyreel {

// Every key that any of them has.
template <typename Map, typename... Maps>
std::set<typename Map::key_type> KeysOf(const Map& first, const Maps&... others) {
  std::set<typename Map::key_type> keys;
  for (const Map* map : {&first, &others...}) {
    for (const auto& entry : *map) keys.insert(entry.first);
  }
  return keys;
}

// The value that `map` has for `key`, or an empty one.
template <typename Map>
typename Map::mapped_type ValueOrEmpty(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? typename Map::mapped_type() : found->second;
}

}  // namespace keyreel
