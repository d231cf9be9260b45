#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/edit/csv.h"
#include "core/edit/joint_links.h"
#include "core/model/text.h"
#include "core/platform/status.h"
#include "keyreel/edit/retarget.h"
#include "keyreel/model/limits.h"

namespace keyreel {
namespace {

constexpr absl::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::array<std::pair<absl::string_view, std::string JointPair::*>, 3> kColumns = {
    {{"part", &JointPair::part}, {"source", &JointPair::source}, {"target", &JointPair::target}}};
constexpr size_t kMostRows = 2 * kMaxJoints + humanoid::kParts;

// What each column holds. Null for one of the user's own.
using Header = std::vector<std::string JointPair::*>;

absl::StatusOr<Header> ReadHeader(const std::vector<std::string>& cells) {
  Header header(cells.size());
  for (const auto& [name, member] : kColumns) {
    size_t count = 0;
    for (size_t column = 0; column < cells.size(); ++column) {
      if (!absl::EqualsIgnoreCase(cells[column], name)) continue;
      header[column] = member;
      ++count;
    }
    if (count > 1 || (count == 0 && member != &JointPair::part)) {
      return Invalid("the first row has ", count, " columns named ", name, ". Start with the row part,source,target.");
    }
  }
  return header;
}

absl::Status ReadRow(std::vector<std::string> cells, Header& header, JointMap& map) {
  if (cells.empty()) return absl::OkStatus();
  if (header.empty()) {
    KEYREEL_ASSIGN_OR_RETURN(header, ReadHeader(cells));
    return absl::OkStatus();
  }
  if (cells.size() > header.size()) {
    return Invalid("it has ", cells.size(), " cells, but the first row names ", header.size(),
                   " columns. Put a name that holds the separator in quotation marks.");
  }
  KEYREEL_RETURN_IF_ERROR(CheckCount(map.size() + 1, kMostRows, "rows"));
  JointPair pair;
  for (size_t column = 0; column < cells.size(); ++column) {
    if (header[column] != nullptr) pair.*header[column] = std::move(cells[column]);
  }
  KEYREEL_RETURN_IF_ERROR(CheckSize(pair.part.size(), kMaxNameBytes, "the part's name"));
  KEYREEL_RETURN_IF_ERROR(humanoid::FindPart(pair.part).status());
  if (pair != JointPair()) map.push_back(std::move(pair));
  return absl::OkStatus();
}

}  // namespace

std::string FormatJointMap(const JointMap& map) {
  std::string csv = "part,source,target\n";
  for (const JointPair& pair : map) {
    absl::StrAppend(&csv, CsvCell(pair.part), ",", CsvCell(pair.source), ",", CsvCell(pair.target), "\n");
  }
  // Without the mark, Excel takes the file for one in the local code page.
  return absl::c_all_of(csv, absl::ascii_isascii) ? csv : absl::StrCat(kByteOrderMark, csv);
}

absl::StatusOr<JointMap> ParseJointMap(absl::string_view csv) {
  KEYREEL_ASSIGN_OR_RETURN(const std::string text, CsvText(csv));
  const size_t first = absl::string_view(text).find_first_of(kCsvSeparators);
  Header header;
  JointMap map;
  for (CsvRows rows(text, first == std::string::npos ? ',' : text[first]); !rows.done();) {
    absl::StatusOr<std::vector<std::string>> cells = rows.Next();
    const absl::Status status = cells.ok() ? ReadRow(*std::move(cells), header, map) : cells.status();
    if (!status.ok()) return About(absl::StrCat("line ", rows.line()), status);
  }
  if (header.empty()) return Invalid("it is empty. Start with the row part,source,target.");
  return map;
}

}  // namespace keyreel
