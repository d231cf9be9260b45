#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "core/formats/document.h"
#include "core/formats/json/message_json.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

constexpr size_t kDeepest = 32;

// Finds what the parser would take in silence, or would take too long over. It builds nothing.
class Checker : public Json::json_sax_t {
 public:
  explicit Checker(absl::string_view text) : text_(text) {}

  const absl::Status& status() const { return status_; }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(size_t /*size*/) override { return Open(); }
  bool start_array(size_t /*size*/) override { return Open(); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }

  bool key(string_t& name) override {
    if (!open_.back().insert(name).second) status_ = Invalid(Quoted(name), " is given twice. Remove one.");
    status_.Update(CheckCount(open_.back().size(), kMaxJoints, "names in one object"));
    return status_.ok();
  }

  bool parse_error(size_t position, const std::string& /*token*/, const Json::exception& error) override {
    const absl::string_view before = text_.substr(0, position == 0 ? 0 : position - 1);
    absl::string_view cause = error.what();
    if (const size_t dash = cause.find(" - "); dash != absl::string_view::npos) cause.remove_prefix(dash + 3);
    status_ = AtLine(1 + std::count(before.begin(), before.end(), '\n'),
                     Invalid("it is not JSON (", Printable(Shortened(cause, 200)), "). Mend it there."));
    return false;
  }

 private:
  bool Open() {
    open_.emplace_back();
    status_ = CheckCount(open_.size(), kDeepest, "levels of JSON");
    return status_.ok();
  }

  bool Close() {
    open_.pop_back();
    return true;
  }

  absl::string_view text_;
  std::vector<std::set<std::string>> open_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Json> ParseJson(absl::string_view text) {
  Checker checker(text);
  if (!Json::sax_parse(text.begin(), text.end(), &checker, Json::input_format_t::json, true, true))
    return checker.status();
  return Json::parse(text.begin(), text.end(), nullptr, false, true);
}

}  // namespace keyreel
