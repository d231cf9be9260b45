// Binary FBX: records that give their own end, with typed values and arrays that may be deflated.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <type_traits>

#include <libdeflate.h>

#include "absl/strings/match.h"
#include "core/formats/fbx/read/records.h"
#include "core/platform/status.h"

namespace keyreel::fbx_in {
namespace {

constexpr absl::string_view kSignature = "Kaydara FBX Binary";
constexpr size_t kByteOrderAt = 22;
constexpr size_t kVersionAt = 23;
constexpr size_t kHeaderBytes = 27;
constexpr size_t kFooterBytes = 160;
constexpr int kFirstWideVersion = 7500;
// A type, then a count, an encoding and a stored size.
constexpr size_t kArrayHeaderBytes = 13;
// Keys' times hardly compress, so real files stay far below this.
constexpr uint64_t kInflatedPerByte = 64;
constexpr uint64_t kFreeInflatedBytes = uint64_t{16} << 20;

size_t ScalarBytes(char type) {
  if (type == 'B' || type == 'C' || type == 'Z') return 1;
  if (type == 'Y') return 2;
  if (type == 'I' || type == 'F') return 4;
  return type == 'L' || type == 'D' ? 8 : 0;
}

size_t ElementBytes(char type) {
  if (type == 'b' || type == 'c') return 1;
  if (type == 'i' || type == 'f') return 4;
  return type == 'l' || type == 'd' ? 8 : 0;
}

struct Inflated {
  absl::string_view stored;
  std::string bytes;
};

class BinaryRecords final : public Records {
 public:
  explicit BinaryRecords(absl::string_view bytes)
      : bytes_(bytes), inflatable_(kFreeInflatedBytes + kInflatedPerByte * bytes.size()) {}

  absl::Status Parse() {
    if (bytes_.size() < kHeaderBytes) return DamagedAt(bytes_.end(), "the file ends within its header.");
    swap_ = (bytes_[kByteOrderAt] != 0) != (std::endian::native == std::endian::big);
    const auto version = Load<uint32_t>(bytes_.data() + kVersionAt);
    KEYREEL_RETURN_IF_ERROR(CheckVersion(version));
    version_ = static_cast<int>(version);
    if (!inflater_) return absl::ResourceExhaustedError("there is not enough memory to read it.");
    // Enough for most files that are not mainly arrays.
    records_.reserve(std::min<size_t>(bytes_.size() / 48, 1 << 16));
    records_.push_back({bytes_.substr(0, 0)});
    size_t at = kHeaderBytes;
    KEYREEL_RETURN_IF_ERROR(ParseChildren(at, bytes_.size(), 0));
    has_ending_ = bytes_.size() - at >= kFooterBytes;
    return absl::OkStatus();
  }

  Values ValuesOf(const Record* record) const override {
    Values values;
    if (!record) return values;
    for (absl::string_view rest = record->values; !rest.empty() && values.list.size() < kMaxValues;) {
      const size_t size = ValueBytes(rest);
      values.list.emplace_back() = Decode(rest.substr(0, size));
      rest.remove_prefix(size);
    }
    return values;
  }

  absl::Status Read(const Record& record, size_t limit, std::vector<int64_t>& numbers) override {
    KEYREEL_ASSIGN_OR_RETURN(const absl::string_view data, ArrayBytes(record, limit, "il"));
    record.values[0] == 'i' ? Convert<int32_t>(data, numbers) : Convert<int64_t>(data, numbers);
    return absl::OkStatus();
  }

  absl::Status Read(const Record& record, size_t limit, std::vector<double>& numbers) override {
    KEYREEL_ASSIGN_OR_RETURN(const absl::string_view data, ArrayBytes(record, limit, "fd"));
    record.values[0] == 'f' ? Convert<float>(data, numbers) : Convert<double>(data, numbers);
    return absl::OkStatus();
  }

  absl::Status ReadFloatBits(const Record& record, size_t limit, std::vector<uint32_t>& bits) override {
    KEYREEL_ASSIGN_OR_RETURN(const absl::string_view data, ArrayBytes(record, limit, "fi"));
    Convert<uint32_t>(data, bits);
    return absl::OkStatus();
  }

  std::string Unescape(absl::string_view text) const override { return std::string(text); }

  std::string ObjectName(absl::string_view text) const override {
    return std::string(text.substr(0, text.find(absl::string_view("\0\1", 2))));
  }

 private:
  absl::Status DamagedAt(const char* place, absl::string_view cause) const override {
    return Invalid("at byte ", place - bytes_.data(), ", ", cause, kCopyAgain);
  }

  template <typename T>
  T Load(const char* at) const {
    std::array<char, sizeof(T)> raw;
    std::memcpy(raw.data(), at, sizeof(T));
    if (swap_) std::reverse(raw.begin(), raw.end());
    return std::bit_cast<T>(raw);
  }

  template <typename Stored, typename T>
  void Convert(absl::string_view data, std::vector<T>& numbers) const {
    numbers.resize(data.size() / sizeof(Stored));
    if (std::is_same_v<Stored, T> && !swap_ && !data.empty()) {
      std::memcpy(numbers.data(), data.data(), data.size());
      return;
    }
    for (size_t index = 0; index < numbers.size(); ++index) {
      numbers[index] = Load<Stored>(data.data() + index * sizeof(Stored));
    }
  }

  // The size of the first value in `rest`, which is not empty, or 0 if it has no known type or does not fit.
  size_t ValueBytes(absl::string_view rest) const {
    const char type = rest[0];
    uint64_t size = 1 + ScalarBytes(type);
    if (size == 1) {
      const size_t header = type == 'S' || type == 'R' ? 5 : kArrayHeaderBytes;
      if (rest.size() < header || (header == kArrayHeaderBytes && ElementBytes(type) == 0)) return 0;
      size = uint64_t{header} + Load<uint32_t>(rest.data() + header - 4);
    }
    return size <= rest.size() ? size : 0;
  }

  Value Decode(absl::string_view value) const {
    const char* const at = value.data() + 1;
    switch (value[0]) {
      case 'B':
      case 'C':
      case 'Z':
        return Value::Integer(Load<uint8_t>(at));
      case 'Y':
        return Value::Integer(Load<int16_t>(at));
      case 'I':
        return Value::Integer(Load<int32_t>(at));
      case 'L':
        return Value::Integer(Load<int64_t>(at));
      case 'F':
        return Value::Real(Load<float>(at));
      case 'D':
        return Value::Real(Load<double>(at));
      case 'S':
        return {.kind = Value::Kind::kText, .text = value.substr(5)};
      default:
        return {};
    }
  }

  absl::Status CheckValues(absl::string_view values, uint64_t count) const {
    for (; count > 0 && !values.empty(); --count) {
      const size_t size = ValueBytes(values);
      if (size == 0) break;
      values.remove_prefix(size);
    }
    return count == 0 && values.empty() ? absl::OkStatus() : DamagedAt(values.data(), "a value is damaged.");
  }

  // Reads what is below the last record, from `at` to `end` or to the empty record that closes the list.
  absl::Status ParseChildren(size_t& at, size_t end, size_t depth) {
    const size_t parent = records_.size() - 1;
    const size_t word = version_ >= kFirstWideVersion ? 8 : 4;
    const size_t header = 3 * word + 1;
    while (at < end || depth == 0) {
      const char* const start = bytes_.data() + at;
      if (end - at < header) return DamagedAt(start, depth == 0 ? "the file is cut short." : "a record is damaged.");
      const auto field = [&](size_t index) {
        return word == 8 ? Load<uint64_t>(start + 8 * index) : uint64_t{Load<uint32_t>(start + 4 * index)};
      };
      uint64_t last = field(0);
      const uint64_t value_bytes = field(2);
      const size_t name_bytes = Load<uint8_t>(start + header - 1);
      at += header;
      if (last == 0 && name_bytes == 0) break;
      // Some writers give no end for a record that has no children.
      if (last == 0 && value_bytes < end) last = at + name_bytes + value_bytes;
      if (last > bytes_.size()) {
        return DamagedAt(start, absl::StrCat("a record runs to byte ", last, ", but the file ends at ", bytes_.size(),
                                             ": it is cut short or damaged."));
      }
      if (last > end || last < at + name_bytes || value_bytes > last - at - name_bytes) {
        return DamagedAt(start, "a record's size is wrong.");
      }
      if (depth == kMaxDepth) return DamagedAt(start, absl::StrCat("records nest more than ", kMaxDepth, " deep."));
      if (records_.size() == kMaxRecords) return DamagedAt(start, "there are more records than Keyreel reads.");
      records_.push_back({bytes_.substr(at, name_bytes), bytes_.substr(at + name_bytes, value_bytes)});
      KEYREEL_RETURN_IF_ERROR(CheckValues(records_.back().values, field(1)));
      at += name_bytes + value_bytes;
      if (at < last) KEYREEL_RETURN_IF_ERROR(ParseChildren(at, last, depth + 1));
      if (at != last) return DamagedAt(start, "a record ends before its size says.");
    }
    records_[parent].descendants = static_cast<uint32_t>(records_.size() - 1 - parent);
    return absl::OkStatus();
  }

  // The elements of an array of one of `types`. They last until the next call.
  absl::StatusOr<absl::string_view> ArrayBytes(const Record& record, size_t limit, absl::string_view types) {
    const auto damaged = [&](const auto&... cause) { return Damaged(record, absl::StrCat(record.name, cause...)); };
    const absl::string_view value = record.values;
    if (value.empty() || !absl::StrContains(types, value[0])) return damaged(" is not the right kind of array.");
    const uint64_t count = Load<uint32_t>(value.data() + 1);
    const auto encoding = Load<uint32_t>(value.data() + 5);
    const absl::string_view stored = value.substr(kArrayHeaderBytes, ValueBytes(value) - kArrayHeaderBytes);
    const uint64_t size = count * ElementBytes(value[0]);
    if (count > limit) return damaged(" has ", count, " numbers, and the limit is ", limit, ".");
    if (count == 0) return absl::string_view();
    if (encoding == 0 && size == stored.size()) return stored;
    if (encoding != 1) return damaged(" has the wrong size or an unknown encoding.");
    if (size > inflatable_) return damaged(" inflates to far more than a file of this size can hold.");
    inflatable_ -= size;
    // A baked take has the same times, and so the same bytes, in every curve.
    Inflated& last = inflated_[value[0] == 'l'];
    if (last.stored == stored && last.bytes.size() == size) return last.bytes;
    last.stored = stored;
    last.bytes.resize(size);
    if (libdeflate_zlib_decompress(inflater_.get(), stored.data(), stored.size(), last.bytes.data(), size, nullptr) !=
        LIBDEFLATE_SUCCESS) {
      return damaged(" does not inflate.");
    }
    return last.bytes;
  }

  absl::string_view bytes_;
  bool swap_ = false;
  uint64_t inflatable_;
  std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater_{
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor};
  // The last array of anything but times, and the last of times.
  std::array<Inflated, 2> inflated_;
};

}  // namespace

bool IsBinary(absl::string_view bytes) { return absl::StartsWith(bytes, kSignature); }

absl::StatusOr<std::unique_ptr<Records>> ParseBinary(absl::string_view bytes) {
  auto records = std::make_unique<BinaryRecords>(bytes);
  KEYREEL_RETURN_IF_ERROR(records->Parse());
  return records;
}

}  // namespace keyreel::fbx_in
