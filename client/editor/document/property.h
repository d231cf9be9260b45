// Values as a details panel shows them.
#pragma once

#include <QString>
#include <QStringList>
#include <functional>
#include <vector>

#include "absl/status/status.h"
#include "keyreel/model/transform.h"
#include "keyreel/v1/asset.pb.h"

namespace keyreel::editor {

struct Property;
using Properties = std::vector<Property>;

struct Property {
  enum class Kind { kText, kGroup, kSwitch, kChoice, kAsset };
  enum class Button { kReset, kAdd, kRemove };

  // Unique among its siblings.
  QString label;
  // A switch's is "true" or "false".
  QString value;
  QString help;
  Kind kind = Kind::kText;
  // Empty if it is read-only.
  std::function<absl::Status(const QString&)> set;
  QStringList choices;
  // What a picker lists; unspecified for any.
  v1::AssetType asset_type = v1::ASSET_TYPE_UNSPECIFIED;
  // An ID that a double click opens.
  QString opens;
  // The one button beside it, if `press` is not empty.
  Button button = Button::kReset;
  std::function<absl::Status()> press;
  // Called when it is expanded, as there may be thousands.
  std::function<Properties()> children;
  // A group starts expanded unless this is set.
  bool folded = false;
};

Property Group(const QString& label, Properties children, bool folded = false);

// A read-only list, which shows its size.
Property Listing(const QString& label, size_t size, std::function<Property(size_t)> item, const QString& help = {});

// With `fallback`, these have a reset button while they differ from it.
Property NumberProperty(const QString& label, double value, std::function<absl::Status(double)> set,
                        std::optional<double> fallback = {});
Property VectorProperty(const QString& label, const glm::dvec3& value,
                        const std::function<absl::Status(glm::dvec3)>& set, std::optional<glm::dvec3> fallback = {});
// As degrees about X, then Y, then Z.
Property RotationProperty(const QString& label, const glm::quat& value, std::function<absl::Status(glm::quat)> set,
                          std::optional<glm::quat> fallback = {});
Properties TransformProperties(const Transform& value, const std::function<absl::Status(const Transform&)>& set,
                               const Transform& fallback = {});

}  // namespace keyreel::editor
