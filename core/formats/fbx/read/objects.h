// A file's objects, their properties and their connections.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <glm/vec4.hpp>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/formats/document.h"
#include "core/formats/fbx/read/records.h"

namespace keyreel::fbx_in {

struct Property {
  const Record* record = nullptr;
  absl::string_view name;
  absl::string_view type;
  // An artist added it.
  bool custom = false;
  // The first value, and the first four as numbers. A number's range, or an enum's names, may follow its value.
  Value value;
  glm::dvec4 numbers{0.0};
};

// An object's own properties, over those of its class's template.
class Properties {
 public:
  Properties() = default;
  // `owner` may be null. `defaults` may be too, and must outlive this.
  Properties(const Records& records, const Record* owner, const Properties* defaults);

  // In file order.
  const std::vector<Property>& own() const { return own_; }
  // Null if neither has it.
  const Property* Find(absl::string_view name) const;
  int64_t Integer(absl::string_view name, int64_t otherwise) const;
  double Number(absl::string_view name, double otherwise) const;

 private:
  // In `own_`, or its size.
  size_t PlaceOf(absl::string_view name) const;

  std::vector<Property> own_;
  absl::flat_hash_map<absl::string_view, size_t> index_;
  const Properties* defaults_ = nullptr;
};

struct Object;

struct Link {
  const Object* object = nullptr;
  // The property of the destination that the source is connected to, or empty.
  absl::string_view property;
};

struct Object {
  const Record* record = nullptr;
  int64_t id = 0;
  // With its class: see Objects::NameOf.
  absl::string_view stored_name;
  // Such as "LimbNode" for a Model.
  absl::string_view subtype;
  // What is connected to it, and what it is connected to, in file order.
  std::vector<Link> sources;
  std::vector<Link> destinations;

  bool Is(absl::string_view type) const { return record->name == type; }
  // Those of `sources` that have this type and are connected to no property.
  std::vector<const Object*> Sources(absl::string_view type) const;
};

// One file as it is read, with what is left of the work that it may cause.
class Objects {
 public:
  // `records` and `warnings` must outlive it.
  Objects(Records& records, uint64_t file_bytes, Warnings& warnings);
  Objects(const Objects&) = delete;
  Objects& operator=(const Objects&) = delete;

  absl::Status Read();

  Records& records() const { return records_; }
  // In file order.
  const std::vector<Object>& all() const { return objects_; }
  // The scene's root, whose sources are the top Models.
  const Object& root() const { return root_; }
  // May be null.
  const Object* Find(int64_t id) const;

  std::string NameOf(const Object& object) const { return records_.ObjectName(object.stored_name); }
  Properties PropertiesOf(const Object& object) const;

  // Says it once.
  void Warn(const std::string& warning);
  // Counts work, in units of about one key made. Fails once a file of this size has caused too much.
  absl::Status Spend(uint64_t units);
  // Fails as Spend would, but counts nothing.
  absl::Status Foresee(uint64_t units) const;

 private:
  void ReadTemplates();
  absl::Status ReadConnections();

  Records& records_;
  Warnings& warnings_;
  absl::flat_hash_set<std::string> warned_;
  uint64_t budget_;
  Object root_;
  std::vector<Object> objects_;
  absl::flat_hash_map<int64_t, Object*> by_id_;
  absl::flat_hash_map<absl::string_view, std::unique_ptr<Properties>> templates_;
};

// A name from the file as UTF-8 that is short enough to be qualified. Only an absurdly long one is cut.
std::string Label(absl::string_view name);

}  // namespace keyreel::fbx_in
