// A Collada file's XML, and the references and arrays in it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <pugixml.hpp>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/platform/status.h"

namespace keyreel::convert::collada {

using Element = pugi::xml_node;

inline bool Is(Element element, absl::string_view tag) { return element.name() == tag; }

// Takes a decimal point or comma. Gives whether it is a number that a float can hold.
bool ParseNumber(absl::string_view text, double& number);

// Its `name`, or else its `id`.
std::string NameOf(Element element);

// What a <source> holds: `width` numbers for each of `count` items.
struct Table {
  size_t count = 0;
  size_t width = 0;
  std::vector<double> numbers;

  const double* row(size_t index) const { return numbers.data() + index * width; }
};

// Errors give the line.
class File {
 public:
  // `bytes` must outlive it.
  static absl::StatusOr<std::unique_ptr<File>> Parse(absl::string_view bytes);

  size_t size() const { return size_; }
  Element root() const { return xml_.document_element(); }
  // As it is now, in UTF-8.
  std::string Text() const;

  // The element with this ID, which may follow a '#', or an empty one. Files reuse IDs, so `tag` says which is meant.
  Element Find(absl::string_view id, absl::string_view tag) const;
  // Likewise for the ID in an attribute, which must exist.
  absl::StatusOr<Element> Follow(Element from, const char* attribute, absl::string_view tag) const;
  // The <source> of an <input> of `owner`, or an empty element if it has no such input.
  absl::StatusOr<Element> Input(Element owner, absl::string_view semantic) const;

  // Each is finite.
  absl::StatusOr<std::vector<double>> Numbers(Element element) const;
  absl::StatusOr<Table> ReadTable(Element source) const;
  // Empty for an empty element.
  static std::vector<std::string> ReadNames(Element source);

  template <typename... Pieces>
  absl::Status Fault(Element where, const Pieces&... pieces) const {
    return At(where.offset_debug(), Invalid(pieces..., " Export the file again."));
  }

 private:
  File() = default;
  absl::Status Index();
  absl::Status At(ptrdiff_t offset, const absl::Status& error) const;

  size_t size_ = 0;
  // Empty if offsets are not into these bytes.
  absl::string_view bytes_;
  pugi::xml_document xml_;
  // By tag and ID.
  absl::flat_hash_map<std::pair<std::string, std::string>, Element> by_id_;
};

}  // namespace keyreel::convert::collada
