#include "core/formats/fbx/read/objects.h"

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel::fbx_in {
namespace {

// A baked file spends under one unit a byte. The allowance is for small files with long, hand-made curves.
constexpr uint64_t kFreeUnits = uint64_t{1} << 21;
constexpr uint64_t kUnitsPerByte = 8;

// So few are quicker to search than to index.
constexpr size_t kFewProperties = 16;

}  // namespace

Properties::Properties(const Records& records, const Record* owner, const Properties* defaults) : defaults_(defaults) {
  constexpr size_t kFirstValue = 4;
  const std::vector<const Record*> list = Children(Child(owner, "Properties70"));
  own_.reserve(list.size());
  const bool indexed = list.size() > kFewProperties;
  if (indexed) index_.reserve(list.size());
  for (const Record* record : list) {
    const Values values = records.ValuesOf(record);
    Property property{record, values[0].text, values[1].text, absl::StrContains(values[3].text, 'U'),
                      values[kFirstValue]};
    for (int part = 0; part < 4; ++part) property.numbers[part] = values[kFirstValue + part].real;
    // A property that is listed again replaces the first.
    const size_t place = indexed ? index_.emplace(property.name, own_.size()).first->second : PlaceOf(property.name);
    (place == own_.size() ? own_.emplace_back() : own_[place]) = property;
  }
}

size_t Properties::PlaceOf(absl::string_view name) const {
  if (index_.empty()) return absl::c_find_if(own_, [&](const Property& it) { return it.name == name; }) - own_.begin();
  const auto entry = index_.find(name);
  return entry == index_.end() ? own_.size() : entry->second;
}

const Property* Properties::Find(absl::string_view name) const {
  if (const size_t place = PlaceOf(name); place < own_.size()) return &own_[place];
  return defaults_ ? defaults_->Find(name) : nullptr;
}

int64_t Properties::Integer(absl::string_view name, int64_t otherwise) const {
  const Property* property = Find(name);
  return property && property->value.is_number() ? property->value.integer : otherwise;
}

double Properties::Number(absl::string_view name, double otherwise) const {
  const Property* property = Find(name);
  return property && property->value.is_number() ? property->value.real : otherwise;
}

std::vector<const Object*> Object::Sources(absl::string_view type) const {
  std::vector<const Object*> found;
  for (const Link& link : sources) {
    if (link.property.empty() && link.object->Is(type)) found.push_back(link.object);
  }
  return found;
}

Objects::Objects(Records& records, uint64_t file_bytes, Warnings& warnings)
    : records_(records), warnings_(warnings), budget_(kFreeUnits + kUnitsPerByte * file_bytes), root_{records.root()} {}

absl::Status Objects::Read() {
  ReadTemplates();
  const std::vector<const Record*> list = Children(Child(records_.root(), "Objects"));
  objects_.reserve(list.size());
  by_id_.reserve(list.size());
  for (const Record* record : list) {
    const Values values = records_.ValuesOf(record);
    if (values[0].kind != Value::Kind::kInteger) {
      if (record->name == "Model" || absl::StartsWith(record->name, "Animation")) {
        return records_.Damaged(*record, "an object has no ID.");
      }
      continue;
    }
    if (by_id_.contains(values[0].integer)) {
      Warn("some objects share an ID, so all but the first of each are left out.");
      continue;
    }
    by_id_[values[0].integer] =
        &objects_.emplace_back(Object{record, values[0].integer, values[1].text, values[2].text});
  }
  by_id_.emplace(0, &root_);
  return ReadConnections();
}

void Objects::ReadTemplates() {
  for (const Record* type : Children(Child(records_.root(), "Definitions"))) {
    if (const Record* defaults = Child(type, "PropertyTemplate")) {
      templates_.emplace(records_.ValuesOf(type)[0].text, std::make_unique<Properties>(records_, defaults, nullptr));
    }
  }
}

absl::Status Objects::ReadConnections() {
  for (const Record* record : Children(Child(records_.root(), "Connections"))) {
    const Values values = records_.ValuesOf(record);
    // The other kinds start at a property, and join nothing that is read.
    if (values[0].text == "PO" || values[0].text == "PP") continue;
    if ((values[0].text != "OO" && values[0].text != "OP") || !values[1].is_number() || !values[2].is_number()) {
      return records_.Damaged(*record, "a connection is damaged.");
    }
    const auto source = by_id_.find(values[1].integer);
    const auto destination = by_id_.find(values[2].integer);
    if (source == by_id_.end() || destination == by_id_.end()) {
      const Object* known = Find(values[source == by_id_.end() ? 2 : 1].integer);
      if (known && (known->Is("AnimationCurve") || known->Is("AnimationCurveNode"))) {
        Warn("some animation is connected to objects that the file lacks, and is left out.");
      }
      continue;
    }
    source->second->destinations.push_back({destination->second, values[3].text});
    destination->second->sources.push_back({source->second, values[3].text});
  }
  return absl::OkStatus();
}

const Object* Objects::Find(int64_t id) const {
  const auto entry = by_id_.find(id);
  return entry == by_id_.end() ? nullptr : entry->second;
}

Properties Objects::PropertiesOf(const Object& object) const {
  const auto defaults = templates_.find(object.record->name);
  return {records_, object.record, defaults == templates_.end() ? nullptr : defaults->second.get()};
}

void Objects::Warn(const std::string& warning) {
  constexpr size_t kMaxWarnings = 100;
  if (warned_.size() < kMaxWarnings && warned_.insert(warning).second) warnings_.push_back(warning);
}

absl::Status Objects::Spend(uint64_t units) {
  if (units > budget_) return Foresee(units);
  budget_ -= units;
  return absl::OkStatus();
}

absl::Status Objects::Foresee(uint64_t units) const {
  if (units <= budget_) return absl::OkStatus();
  return Invalid("it would need far more keys than a file of its size can hold. Bake the animation, or export ",
                 "fewer or shorter takes.");
}

std::string Label(absl::string_view name) {
  constexpr size_t kRoomForSuffix = 16;
  return Shortened(ToUtf8(name.substr(0, 2 * kMaxNameBytes)), kMaxNameBytes - kRoomForSuffix);
}

}  // namespace keyreel::fbx_in
