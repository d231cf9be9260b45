#include "core/formats/fbx/read/records.h"

#include <cmath>

#include "core/platform/status.h"

namespace keyreel::fbx_in {

Value Value::Integer(int64_t number) { return {Kind::kInteger, number, static_cast<double>(number)}; }

Value Value::Real(double number) {
  constexpr double kLargestInteger = 9e18;
  return {Kind::kReal, std::abs(number) < kLargestInteger ? static_cast<int64_t>(number) : 0, number};
}

std::vector<const Record*> Children(const Record* parent) {
  std::vector<const Record*> children;
  if (!parent) return children;
  for (const Record* child = parent + 1; child <= parent + parent->descendants; child += child->descendants + 1) {
    children.push_back(child);
  }
  return children;
}

const Record* Child(const Record* parent, absl::string_view name) {
  if (!parent) return nullptr;
  for (const Record* child = parent + 1; child <= parent + parent->descendants; child += child->descendants + 1) {
    if (child->name == name) return child;
  }
  return nullptr;
}

absl::Status CheckVersion(int64_t version) {
  if (version >= 7000 && version < 8000) return absl::OkStatus();
  return Invalid("it is FBX ", version / 1000, ".", version % 1000 / 100, ", and Keyreel reads FBX 7. Export it again ",
                 "as FBX 2011 to 2020 (7.1 to 7.7), or convert it with Autodesk's FBX Converter.");
}

}  // namespace keyreel::fbx_in
