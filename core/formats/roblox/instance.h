// The tree of objects that a Roblox file holds, whether it is binary or XML.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include <glm/vec3.hpp>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keyreel::roblox {

// Walking, copying or destroying a tree recurses, so the depth keeps it within a small stack.
inline constexpr int kMaxDepth = 600;
inline constexpr size_t kMaxInstances = 2000000;
// Of the properties that are read or written.
inline constexpr size_t kMaxValues = 10000000;
inline constexpr uint64_t kMaxFileBytes = uint64_t{1} << 30;

struct CFrame {
  // In studs.
  glm::vec3 position{0.0F};
  std::array<float, 9> rows = {1, 0, 0, 0, 1, 0, 0, 0, 1};

  bool operator==(const CFrame&) const = default;
};

// An enum's value.
struct Token {
  uint32_t number = 0;

  bool operator==(const Token&) const = default;
};

// Another instance of the same file.
struct Ref {
  static constexpr int32_t kNone = -1;
  int32_t id = kNone;

  bool operator==(const Ref&) const = default;
};

// A value of a type that Keyreel does not read.
using Unread = std::monostate;

// A string is text or a blob: the binary form does not tell them apart.
using Value = std::variant<Unread, std::string, bool, int32_t, int64_t, float, double, Token, glm::vec3, CFrame, Ref>;

struct Property {
  std::string name;
  Value value;
};

struct Instance {
  std::string class_name;
  // What a Ref calls it.
  int32_t id = Ref::kNone;
  // One that is absent has its default.
  std::vector<Property> properties;
  std::vector<Instance> children;

  // Null if it is absent.
  const Value* Find(absl::string_view property) const;
  void Set(absl::string_view property, Value value);
  void Erase(absl::string_view property);

  // `fallback` if it is absent or of another type.
  template <typename T>
  T Get(absl::string_view property, const T& fallback = T()) const {
    const T* value = std::get_if<T>(Find(property));
    return value == nullptr ? fallback : *value;
  }

  // Takes any type of number, enums and booleans included, and refuses other types, NaN and infinity.
  absl::StatusOr<double> Number(absl::string_view property, double fallback) const;

  // As saved. The default is the class's name.
  const std::string& name() const;
};

bool IsClip(absl::string_view class_name);

// Whether a reader keeps this property: nearly all of those within a clip, and elsewhere what a rig needs.
bool IsWanted(absl::string_view property, bool within_clip);

// Whether it is one that every instance saves, with the value that it has when absent.
bool SaysNothing(const Property& property);

// What `property` is worth when absent, in the type of `like`.
Value DefaultValue(absl::string_view property, const Value& like);

// Whether Roblox could have a class or a property of this name.
bool IsIdentifier(absl::string_view name);

absl::Status TooDeep();

}  // namespace keyreel::roblox
