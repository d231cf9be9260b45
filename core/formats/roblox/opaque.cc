#include "core/formats/roblox/opaque.h"

#include <algorithm>
#include <type_traits>

#include "absl/strings/strip.h"
#include "core/formats/roblox/cursor.h"
#include "core/platform/status.h"

namespace keyreel::roblox {
namespace {

constexpr absl::string_view kMagic = "KRBX";
constexpr uint8_t kVersion = 1;
// A count from here up is this byte and then 32 bits.
constexpr uint8_t kLongCount = 255;

// A value's type is stored as its place in Value.
static_assert(std::is_same_v<Value, std::variant<Unread, std::string, bool, int32_t, int64_t, float, double, Token,
                                                 glm::vec3, CFrame, Ref>>);
static_assert(sizeof(glm::vec3) == 3 * sizeof(float) && sizeof(CFrame) == 12 * sizeof(float));

void PutCount(size_t count, std::string& out) {
  Put(static_cast<uint8_t>(std::min<size_t>(count, kLongCount)), out);
  if (count >= kLongCount) Put(static_cast<uint32_t>(count), out);
}

uint32_t Count(Cursor& in) {
  const auto count = in.Number<uint8_t>();
  return count == kLongCount ? in.Number<uint32_t>() : count;
}

void PutText(const std::string& text, std::string& out) {
  PutCount(text.size(), out);
  out += text;
}

std::string Text(Cursor& in) { return std::string(in.Bytes(Count(in))); }

void PutValue(const Value& value, std::string& out) {
  Put(static_cast<uint8_t>(value.index()), out);
  std::visit(
      [&]<typename T>(const T& held) {
        if constexpr (std::is_same_v<T, std::string>) {
          PutText(held, out);
        } else {
          Put(held, out);
        }
      },
      value);
}

glm::vec3 Vector(Cursor& in) {
  const auto [x, y, z] = in.Number<std::array<float, 3>>();
  return {x, y, z};
}

Value ReadValue(Cursor& in) {
  switch (in.Number<uint8_t>()) {
    case 1:
      return Text(in);
    case 2:
      return in.Number<uint8_t>() != 0;
    case 3:
      return in.Number<int32_t>();
    case 4:
      return in.Number<int64_t>();
    case 5:
      return in.Number<float>();
    case 6:
      return in.Number<double>();
    case 7:
      return Token{in.Number<uint32_t>()};
    case 8:
      return Vector(in);
    case 9:
      return CFrame{Vector(in), in.Number<std::array<float, 9>>()};
    default:
      in.Fail();
      return Unread();
  }
}

void PutInstance(const Instance& instance, Findings& findings, std::string& out) {
  std::vector<const Property*> kept;
  for (const Property& property : instance.properties) {
    const auto* ref = std::get_if<Ref>(&property.value);
    if (ref == nullptr && !std::holds_alternative<Unread>(property.value)) {
      kept.push_back(&property);
    } else if (ref == nullptr || ref->id != Ref::kNone) {
      findings.Add("Keyreel cannot carry values such as those of {}, so they were left out.",
                   absl::StrCat(instance.class_name, ".", property.name));
    }
  }
  // Files list properties in any order, which should not change a digest.
  std::stable_sort(kept.begin(), kept.end(), [](const auto* a, const auto* b) { return a->name < b->name; });
  const auto same_name = [](const auto* a, const auto* b) { return a->name == b->name; };
  kept.erase(std::unique(kept.begin(), kept.end(), same_name), kept.end());
  PutText(instance.class_name, out);
  PutCount(kept.size(), out);
  for (const Property* property : kept) {
    PutText(property->name, out);
    PutValue(property->value, out);
  }
  PutCount(instance.children.size(), out);
  for (const Instance& child : instance.children) PutInstance(child, findings, out);
}

bool IsAllowed(const Property& property, const Instance& owner) {
  if (!owner.properties.empty() && property.name <= owner.properties.back().name) return false;
  if (property.name != kStubKey) return IsIdentifier(property.name);
  const std::string& kind = owner.class_name;
  return std::holds_alternative<std::string>(property.value) &&
         (kind == "Keyframe" || kind == "Pose" || kind == "NumberPose" || kind == "KeyframeMarker");
}

void ReadInstance(Cursor& in, int depth, bool stubs, Instance& instance) {
  instance.class_name = Text(in);
  if (depth > kMaxDepth || !IsIdentifier(instance.class_name)) in.Fail();
  if (depth == 1) stubs = instance.class_name == "Keyframe";
  for (uint32_t left = Count(in); left > 0 && !in.failed(); --left) {
    Property property{Text(in), ReadValue(in)};
    if (!IsAllowed(property, instance) || (!stubs && property.name == kStubKey)) in.Fail();
    instance.properties.push_back(std::move(property));
  }
  for (uint32_t left = Count(in); left > 0 && !in.failed(); --left) {
    ReadInstance(in, depth + 1, stubs, instance.children.emplace_back());
  }
}

}  // namespace

void MakeStub(const std::string& key, Instance& instance) {
  if (instance.name() == key) instance.Erase("Name");
  instance.Set(kStubKey, key);
}

std::string EncodeOpaque(const Instance& instance, Findings& findings) {
  std::string out(kMagic);
  Put(kVersion, out);
  PutInstance(instance, findings, out);
  return out;
}

absl::StatusOr<std::optional<Instance>> DecodeOpaque(absl::string_view bytes, absl::string_view class_name) {
  if (!absl::ConsumePrefix(&bytes, kMagic)) return std::nullopt;
  Cursor in(bytes);
  if (const int version = in.Number<uint8_t>(); version > kVersion) {
    return Invalid("its Roblox data is of version ", version, ", and this release knows version ", int{kVersion},
                   ". Use a newer Keyreel.");
  }
  Instance instance;
  ReadInstance(in, 1, false, instance);
  if (!in.finished() || instance.class_name != class_name) {
    return Invalid("its opaque Roblox data is damaged. Import the clip again, or clear that field.");
  }
  return instance;
}

}  // namespace keyreel::roblox
