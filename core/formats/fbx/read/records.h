// An FBX file as a tree of named records, whether it is binary or text. Values are decoded only when asked for.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace keyreel::fbx_in {

inline constexpr size_t kMaxDepth = 64;
inline constexpr size_t kMaxRecords = size_t{1} << 24;
// A record's later values are not decoded. Nothing that is read has so many, except in an array.
inline constexpr size_t kMaxValues = 32;

inline constexpr absl::string_view kCopyAgain = " Copy or export the file again.";

struct Value {
  enum class Kind { kNone, kInteger, kReal, kText };

  Kind kind = Kind::kNone;
  // Both are set for either kind of number.
  int64_t integer = 0;
  double real = 0;
  // As the file has it: see Records::Unescape.
  absl::string_view text;

  static Value Integer(int64_t number);
  static Value Real(double number);
  bool is_number() const { return kind == Kind::kInteger || kind == Kind::kReal; }
};

struct Values {
  absl::InlinedVector<Value, 8> list;

  // Of kind kNone past the end.
  const Value& operator[](size_t index) const {
    static constexpr Value kNothing;
    return index < list.size() ? list[index] : kNothing;
  }
};

struct Record {
  absl::string_view name;
  // Not decoded.
  absl::string_view values;
  // How many records are below it, at any depth. They follow it in memory.
  uint32_t descendants = 0;
};

// Null has no children.
std::vector<const Record*> Children(const Record* parent);
// The first child of that name, or null.
const Record* Child(const Record* parent, absl::string_view name);

class Records {
 public:
  virtual ~Records() = default;

  // The record that holds the file's top records.
  const Record* root() const { return records_.data(); }
  // Such as 7400.
  int version() const { return version_; }
  // Whether it ends as a whole file does. If not, nothing that is needed was lost.
  bool has_ending() const { return has_ending_; }

  // Null has no values.
  virtual Values ValuesOf(const Record* record) const = 0;

  // Each decodes the record's array, of at most `limit` numbers.
  virtual absl::Status Read(const Record& record, size_t limit, std::vector<int64_t>& numbers) = 0;
  virtual absl::Status Read(const Record& record, size_t limit, std::vector<double>& numbers) = 0;
  // For 32-bit floats of which some are really packed integers.
  virtual absl::Status ReadFloatBits(const Record& record, size_t limit, std::vector<uint32_t>& bits) = 0;

  virtual std::string Unescape(absl::string_view text) const = 0;
  // An object's name without its class.
  virtual std::string ObjectName(absl::string_view text) const = 0;

  // An error about the place in the file where `record` is.
  absl::Status Damaged(const Record& record, absl::string_view cause) const {
    return DamagedAt(record.name.data(), cause);
  }

 protected:
  virtual absl::Status DamagedAt(const char* place, absl::string_view cause) const = 0;

  std::vector<Record> records_;
  int version_ = 0;
  bool has_ending_ = false;
};

// Refuses any but 7.x, with the way out.
absl::Status CheckVersion(int64_t version);

bool IsBinary(absl::string_view bytes);
// `bytes` must outlive the result.
absl::StatusOr<std::unique_ptr<Records>> ParseBinary(absl::string_view bytes);
absl::StatusOr<std::unique_ptr<Records>> ParseAscii(absl::string_view bytes);

}  // namespace keyreel::fbx_in
