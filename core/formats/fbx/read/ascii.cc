// ASCII FBX: `Name: value, value { children }`, with arrays as `Name: *3 { a: 1,2,3 }` and comments after `;`.
#include "absl/strings/ascii.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include "absl/strings/charconv.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "core/formats/document.h"
#include "core/formats/fbx/read/records.h"
#include "core/platform/status.h"

namespace keyreel::fbx_in {
namespace {

// From this version on, floats that may be packed integers are written as the integer with their bits.
constexpr int kFirstVersionWithFloatBits = 7200;

bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

bool EndsWord(char c) {
  return static_cast<unsigned char>(c) <= ' ' || c == ',' || c == ':' || c == ';' || c == '{' || c == '}' || c == '"';
}

// Moves through text a token at a time.
struct Scanner {
  const char* at;
  const char* end;

  explicit Scanner(absl::string_view text) : at(text.data()), end(text.data() + text.size()) {}

  bool Sees(char c) const { return at != end && *at == c; }

  // Passes spaces, comments and commas. False at the end.
  bool Next() {
    for (; at != end; ++at) {
      if (*at != ';' && *at != ',' && !IsSpace(*at)) return true;
      if (*at == ';') at = std::find_if(at, end, [](char c) { return c == '\n' || c == '\r'; }) - 1;
    }
    return false;
  }

  absl::string_view Word() {
    const char* const start = at;
    while (at != end && !EndsWord(*at)) ++at;
    return {start, static_cast<size_t>(at - start)};
  }

  // Moves to the next `c`, or to the end. Gives what it passed.
  absl::string_view Until(char c) {
    absl::string_view passed(at, end - at);
    passed = passed.substr(0, passed.find(c));
    at += passed.size();
    return passed;
  }
};

Value Decode(absl::string_view word) {
  absl::ConsumePrefix(&word, "+");
  const char* const end = word.data() + word.size();
  int64_t integer = 0;
  if (const auto read = std::from_chars(word.data(), end, integer); read.ptr == end && read.ec == std::errc()) {
    return Value::Integer(integer);
  }
  double real = 0;
  if (const auto read = absl::from_chars(word.data(), end, real); read.ptr == end && !word.empty()) {
    return Value::Real(real);
  }
  return {.kind = Value::Kind::kText, .text = word};
}

class AsciiRecords final : public Records {
 public:
  explicit AsciiRecords(absl::string_view bytes) : text_(absl::StripPrefix(bytes, "\xEF\xBB\xBF")) {}

  absl::Status Parse() {
    records_.push_back({text_.substr(0, 0)});
    Scanner scanner(text_);
    const absl::Status parsed = ParseChildren(scanner, 0);
    // What was read before any error tells the version, and an old file is better refused for that.
    const auto stated =
        std::find_if(records_.begin(), records_.end(), [](auto& it) { return it.name == "FBXVersion"; });
    const int64_t version = stated == records_.end() ? VersionInComment() : ValuesOf(&*stated)[0].integer;
    if (version <= 0 && records_.size() > 1) KEYREEL_RETURN_IF_ERROR(parsed);
    if (version <= 0) return Invalid("it does not start as an FBX file does.", kCopyAgain);
    KEYREEL_RETURN_IF_ERROR(CheckVersion(version));
    KEYREEL_RETURN_IF_ERROR(parsed);
    version_ = static_cast<int>(version);
    if (Child(root(), "Objects") && Child(root(), "Connections")) return absl::OkStatus();
    return DamagedAt(text_.end(), "the file ends without its objects and their connections: it is cut short.");
  }

  Values ValuesOf(const Record* record) const override {
    Values values;
    if (!record || absl::StartsWith(record->values, "*")) return values;
    for (Scanner scanner(record->values); scanner.Next() && values.list.size() < kMaxValues;) {
      if (scanner.Sees('"')) {
        ++scanner.at;
        values.list.push_back({.kind = Value::Kind::kText, .text = scanner.Until('"')});
        ++scanner.at;
      } else {
        values.list.push_back(Decode(scanner.Word()));
      }
    }
    return values;
  }

  absl::Status Read(const Record& record, size_t limit, std::vector<int64_t>& numbers) override {
    return ReadArray(record, limit, numbers, [](const Value& value) { return value.integer; });
  }

  absl::Status Read(const Record& record, size_t limit, std::vector<double>& numbers) override {
    return ReadArray(record, limit, numbers, [](const Value& value) { return value.real; });
  }

  absl::Status ReadFloatBits(const Record& record, size_t limit, std::vector<uint32_t>& bits) override {
    return ReadArray(record, limit, bits, [&](const Value& value) {
      if (value.kind == Value::Kind::kInteger && version_ >= kFirstVersionWithFloatBits) {
        return static_cast<uint32_t>(value.integer);
      }
      constexpr double kLargest = std::numeric_limits<float>::max();
      return std::bit_cast<uint32_t>(static_cast<float>(std::clamp(value.real, -kLargest, kLargest)));
    });
  }

  std::string Unescape(absl::string_view text) const override {
    if (!absl::StrContains(text, '&')) return std::string(text);
    return absl::StrReplaceAll(text, {{"&quot;", "\""}, {"&cr;", "\r"}, {"&lf;", "\n"}});
  }

  std::string ObjectName(absl::string_view text) const override {
    const size_t split = text.find("::");
    return Unescape(split == absl::string_view::npos ? text : text.substr(split + 2));
  }

 private:
  absl::Status DamagedAt(const char* place, absl::string_view cause) const override {
    const char ending = absl::StrContains(text_, '\n') ? '\n' : '\r';
    return AtLine(1 + std::count(text_.data(), place, ending), Invalid(cause, kCopyAgain));
  }

  // From a first line such as "; FBX 7.4.0 project file", or 0.
  int VersionInComment() const {
    absl::string_view rest = absl::StripLeadingAsciiWhitespace(text_);
    if (!absl::ConsumePrefix(&rest, "; FBX ") || rest.size() < 3) return 0;
    return absl::ascii_isdigit(rest[0]) && absl::ascii_isdigit(rest[2]) ? (rest[0] - '0') * 1000 + (rest[2] - '0') * 100
                                                                        : 0;
  }

  // Passes `*3 { a: 1,2,3 }` without looking at the numbers.
  absl::Status SkipArray(Scanner& scanner) const {
    scanner.Word();
    if (scanner.Next() && !scanner.Sees('{')) return DamagedAt(scanner.at, "an array has no opening brace.");
    const absl::string_view body = scanner.Until('}');
    // That brace may have been in a comment.
    if (absl::StrContains(body, ';')) {
      for (scanner.at = body.data(); scanner.Next() && !scanner.Sees('}');) ++scanner.at;
    }
    if (!scanner.Sees('}')) return DamagedAt(scanner.at, "the file ends within an array: it is cut short.");
    ++scanner.at;
    return absl::OkStatus();
  }

  // Stops at a brace or at the next record's name.
  absl::Status SkipValues(Scanner& scanner) const {
    while (scanner.Next() && !scanner.Sees('{') && !scanner.Sees('}')) {
      const char* const start = scanner.at;
      if (scanner.Sees('"')) {
        ++scanner.at;
        scanner.Until('"');
        if (!scanner.Sees('"')) return DamagedAt(start, "text in quotes has no end: the file is cut short or damaged.");
        ++scanner.at;
      } else if (scanner.Word().empty()) {
        return DamagedAt(start, "there is a stray character.");
      } else if (scanner.Sees(':')) {
        scanner.at = start;
        break;
      }
    }
    return absl::OkStatus();
  }

  // Reads what is below the last record, and its closing brace.
  absl::Status ParseChildren(Scanner& scanner, size_t depth) {
    const size_t parent = records_.size() - 1;
    while (scanner.Next() && (depth == 0 || !scanner.Sees('}'))) {
      const absl::string_view name = scanner.Word();
      if (name.empty() || !scanner.Sees(':')) {
        return DamagedAt(name.data(), "a name and a colon should be here: the file is cut short or damaged.");
      }
      if (depth == kMaxDepth)
        return DamagedAt(scanner.at, absl::StrCat("records nest more than ", kMaxDepth, " deep."));
      if (records_.size() == kMaxRecords) return DamagedAt(scanner.at, "there are more records than Keyreel reads.");
      ++scanner.at;
      scanner.Next();
      const char* const start = scanner.at;
      const bool array = scanner.Sees('*');
      KEYREEL_RETURN_IF_ERROR(array ? SkipArray(scanner) : SkipValues(scanner));
      records_.push_back({name, {start, static_cast<size_t>(scanner.at - start)}});
      if (array || !scanner.Sees('{')) continue;
      ++scanner.at;
      KEYREEL_RETURN_IF_ERROR(ParseChildren(scanner, depth + 1));
      has_ending_ |= depth == 0 && name == "Takes";
    }
    if (depth > 0) {
      if (!scanner.Sees('}')) return DamagedAt(scanner.at, "the file ends before a closing brace: it is cut short.");
      ++scanner.at;
    }
    records_[parent].descendants = static_cast<uint32_t>(records_.size() - 1 - parent);
    return absl::OkStatus();
  }

  template <typename T, typename Convert>
  absl::Status ReadArray(const Record& record, size_t limit, std::vector<T>& numbers, const Convert& convert) const {
    numbers.clear();
    Scanner scanner(record.values);
    // Some exporters write a short array as plain values.
    const bool counted = scanner.Sees('*');
    const int64_t count = counted ? Decode(scanner.Word().substr(1)).integer : 0;
    if (counted && scanner.Next()) ++scanner.at;
    if (scanner.Next() && scanner.Sees('a') && scanner.Word() == "a" && scanner.Sees(':')) ++scanner.at;
    while (scanner.Next() && !scanner.Sees('}')) {
      const Value value = Decode(scanner.Word());
      if (!value.is_number()) return DamagedAt(scanner.at, absl::StrCat(record.name, " holds more than numbers."));
      if (numbers.size() == limit) return Damaged(record, absl::StrCat(record.name, " has over ", limit, " numbers."));
      numbers.push_back(convert(value));
    }
    if (!counted || count == std::ssize(numbers)) return absl::OkStatus();
    return Damaged(record,
                   absl::StrCat(record.name, " should have ", count, " numbers, but has ", numbers.size(), "."));
  }

  absl::string_view text_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Records>> ParseAscii(absl::string_view bytes) {
  auto records = std::make_unique<AsciiRecords>(bytes);
  KEYREEL_RETURN_IF_ERROR(records->Parse());
  return records;
}

}  // namespace keyreel::fbx_in
