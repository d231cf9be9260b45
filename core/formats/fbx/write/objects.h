// An FBX scene is a flat list of objects with IDs, and the connections between them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/formats/fbx/write/records.h"

namespace keyreel::fbx_writer {

using Id = int64_t;
inline constexpr Id kSceneRoot = 0;
inline constexpr Id kDocumentId = 100000;

// "Name", a NUL, a 1 and "Class".
inline std::string NameInClass(std::string name, absl::string_view object_class) {
  std::replace(name.begin(), name.end(), '\0', '_');
  return absl::StrCat(name, absl::string_view("\0\1", 2), object_class);
}

class Objects {
 public:
  struct Connection {
    Id child;
    Id parent;
    // The parent's property that the child drives, or empty.
    std::string property;
  };

  explicit Objects(Records& records) : records_(records) {}

  Records& records() { return records_; }

  // Opens the object's record, which the caller fills and closes.
  Id Open(const std::string& type, const std::string& name, absl::string_view object_class, absl::string_view kind) {
    ++counts_[type];
    records_.Open(type, ++last_id_, NameInClass(name, object_class), kind);
    return last_id_;
  }

  void Connect(Id child, Id parent, std::string property = {}) {
    connections_.push_back({child, parent, std::move(property)});
  }

  // How many there are of each type.
  const std::map<std::string, int32_t>& counts() const { return counts_; }
  const std::vector<Connection>& connections() const { return connections_; }

 private:
  Records& records_;
  Id last_id_ = kDocumentId;
  std::map<std::string, int32_t> counts_;
  std::vector<Connection> connections_;
};

}  // namespace keyreel::fbx_writer
