#include "core/formats/roblox/instance.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "core/platform/status.h"

namespace keyreel::roblox {
namespace {

constexpr std::array<absl::string_view, 15> kRigProperties = {
    "Name", "Part0", "Part1",       "Part0Internal", "Part1Internal", "C0",    "C1",     "CFrame",
    "size", "Size",  "Attachment0", "Attachment1",   "Transparency",  "Value", "Enabled"};

// They belong to the session or the place that saved the file.
constexpr std::array<absl::string_view, 4> kSessionProperties = {"UniqueId", "HistoryId", "Capabilities",
                                                                 "DefinesCapabilities"};

constexpr std::array<absl::string_view, 7> kUsuallyDefault = {"AttributesSerialize", "Tags",       "SourceAssetId",
                                                              "Archivable",          "MaskWeight", "GuidBinaryString",
                                                              "AuthoredHipHeight"};

std::optional<Value> UnusualDefault(absl::string_view property) {
  if (property == "SourceAssetId") return int64_t{-1};
  if (property == "Archivable" || property == "Loop") return true;
  if (property == "GuidBinaryString") return std::string(16, '\0');
  if (property == "AuthoredHipHeight") return 2.0F;
  if (property == "Weight" || property == "TimeScale") return 1.0F;
  return std::nullopt;
}

}  // namespace

const Value* Instance::Find(absl::string_view property) const {
  for (const Property& own : properties) {
    if (own.name == property) return &own.value;
  }
  return nullptr;
}

void Instance::Set(absl::string_view property, Value value) {
  Erase(property);
  properties.push_back({std::string(property), std::move(value)});
}

void Instance::Erase(absl::string_view property) {
  std::erase_if(properties, [&](const Property& own) { return own.name == property; });
}

absl::StatusOr<double> Instance::Number(absl::string_view property, double fallback) const {
  const Value* value = Find(property);
  if (value == nullptr) return fallback;
  const double number = std::visit(
      []<typename T>(const T& held) -> double {
        if constexpr (std::is_arithmetic_v<T>) return static_cast<double>(held);
        if constexpr (std::is_same_v<T, Token>) return held.number;
        return std::numeric_limits<double>::quiet_NaN();
      },
      *value);
  if (std::abs(number) <= std::numeric_limits<float>::max()) return number;
  return Invalid("its ", property, " is not a finite number. Fix it in Studio, and save the file again.");
}

const std::string& Instance::name() const {
  const auto* text = std::get_if<std::string>(Find("Name"));
  return text == nullptr ? class_name : *text;
}

bool IsClip(absl::string_view class_name) { return class_name == "KeyframeSequence" || class_name == "CurveAnimation"; }

bool IsWanted(absl::string_view property, bool within_clip) {
  if (!within_clip) return absl::c_linear_search(kRigProperties, property);
  return IsIdentifier(property) && !absl::c_linear_search(kSessionProperties, property);
}

bool SaysNothing(const Property& property) {
  return absl::c_linear_search(kUsuallyDefault, property.name) &&
         property.value == DefaultValue(property.name, property.value);
}

Value DefaultValue(absl::string_view property, const Value& like) {
  if (std::optional<Value> value = UnusualDefault(property); value && value->index() == like.index()) return *value;
  if (std::holds_alternative<glm::vec3>(like)) return glm::vec3(0);
  return std::visit([]<typename T>(const T&) { return Value(T()); }, like);
}

bool IsIdentifier(absl::string_view name) {
  return !name.empty() && name.size() <= 100 &&
         absl::c_all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == ' '; });
}

absl::Status TooDeep() {
  return Invalid("instances are nested more than ", kMaxDepth, " levels deep, which is the limit. Flatten the model.");
}

}  // namespace keyreel::roblox
