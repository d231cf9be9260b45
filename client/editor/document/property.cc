#include "client/editor/document/property.h"

#include <QRegularExpression>
#include <cmath>
#include <utility>

#include "client/editor/document/text.h"
#include "core/formats/euler.h"
#include "core/model/text.h"
#include "core/platform/status.h"

namespace keyreel::editor {
namespace {

absl::StatusOr<double> ParseNumber(const QString& text) {
  bool read = false;
  const double number = text.toDouble(&read);
  if (read && std::isfinite(static_cast<float>(number))) return number;
  return Invalid(Quoted(text.toStdString()), " is not a number. Give one such as 1.5.");
}

// Float rounding would otherwise show as 1.2e-08.
QString Tidy(double number) { return Number(std::round(number * 1e4) / 1e4); }

}  // namespace

Property Group(const QString& label, Properties children, bool folded) {
  return {.label = label,
          .kind = Property::Kind::kGroup,
          .children = [children = std::move(children)] { return children; },
          .folded = folded};
}

Property Listing(const QString& label, size_t size, std::function<Property(size_t)> item, const QString& help) {
  Property list{label, size == 0 ? "(none)" : QString::number(size), help};
  if (size == 0) return list;
  list.children = [size, item = std::move(item)] {
    Properties items;
    for (size_t index = 0; index < size; ++index) items.push_back(item(index));
    return items;
  };
  return list;
}

Property NumberProperty(const QString& label, double value, std::function<absl::Status(double)> set,
                        std::optional<double> fallback) {
  Property property{label, Number(value)};
  if (!set) return property;
  if (fallback && *fallback != value) property.press = [set, fallback] { return set(*fallback); };
  property.set = [set = std::move(set)](const QString& text) {
    KEYREEL_ASSIGN_OR_RETURN(const double number, ParseNumber(text));
    return set(number);
  };
  return property;
}

Property VectorProperty(const QString& label, const glm::dvec3& value,
                        const std::function<absl::Status(glm::dvec3)>& set, std::optional<glm::dvec3> fallback) {
  Property property{label, Tidy(value.x) + ", " + Tidy(value.y) + ", " + Tidy(value.z)};
  property.children = [value, set] {
    Properties axes;
    for (int axis = 0; axis < 3; ++axis) {
      const auto set_axis = [value, set, axis](double number) {
        glm::dvec3 changed = value;
        changed[axis] = number;
        return set(changed);
      };
      axes.push_back(NumberProperty(QChar('X' + axis), value[axis], set_axis));
      if (!set) axes.back().set = nullptr;
    }
    return axes;
  };
  if (!set) return property;
  if (fallback && *fallback != value) property.press = [set, fallback] { return set(*fallback); };
  property.set = [value, set](const QString& text) {
    const QStringList parts = text.split(QRegularExpression("[,\\s]+"), Qt::SkipEmptyParts);
    if (parts.size() != 3) return Invalid(Quoted(text.toStdString()), " is not three numbers. Give X, Y and Z.");
    glm::dvec3 changed = value;
    for (int axis = 0; axis < 3; ++axis) {
      // One that was left as it is shown keeps all its digits.
      if (parts[axis] == Tidy(value[axis])) continue;
      KEYREEL_ASSIGN_OR_RETURN(changed[axis], ParseNumber(parts[axis]));
    }
    return set(changed);
  };
  return property;
}

Property RotationProperty(const QString& label, const glm::quat& value, std::function<absl::Status(glm::quat)> set,
                          std::optional<glm::quat> fallback) {
  std::function<absl::Status(glm::dvec3)> set_angles;
  if (set) {
    set_angles = [set](glm::dvec3 it) { return set(glm::quat(Turn(2, it.z) * Turn(1, it.y) * Turn(0, it.x))); };
  }
  Property property = VectorProperty(label, XyzAngles(value, glm::dvec3(0)), set_angles);
  property.help = "Degrees about X, then Y, then Z.";
  if (set && fallback && *fallback != value)
    property.press = [set = std::move(set), fallback] { return set(*fallback); };
  return property;
}

Properties TransformProperties(const Transform& value, const std::function<absl::Status(const Transform&)>& set,
                               const Transform& fallback) {
  const auto setter = [&]<typename Given, typename Part>(Given /*type*/, Part Transform::*part) {
    std::function<absl::Status(Given)> set_part;
    if (!set) return set_part;
    return set_part = [value, set, part](Given given) {
      Transform changed = value;
      changed.*part = given;
      return set(changed);
    };
  };
  Properties parts{
      VectorProperty("Translation", value.translation, setter(glm::dvec3(), &Transform::translation),
                     fallback.translation),
      RotationProperty("Rotation", value.rotation, setter(glm::quat(), &Transform::rotation), fallback.rotation),
      VectorProperty("Scale", value.scale, setter(glm::dvec3(), &Transform::scale), fallback.scale)};
  parts.front().help = "In metres.";
  return parts;
}

}  // namespace keyreel::editor
