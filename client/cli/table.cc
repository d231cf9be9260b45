#include "client/cli/table.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "core/model/text.h"

namespace keyreel {

Table::Table(std::vector<std::string> headings) {
  if (!headings.empty()) Add(std::move(headings));
}

void Table::Add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = Printable(cell);
  rows_.push_back(std::move(cells));
}

std::string Table::Render() const {
  std::vector<size_t> widths;
  for (const std::vector<std::string>& row : rows_) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], DisplayWidth(row[column]));
    }
  }
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      line += row[column];
      line.append(widths[column] - DisplayWidth(row[column]) + 2, ' ');
    }
    absl::StripTrailingAsciiWhitespace(&line);
    text += line + "\n";
  }
  return text;
}

std::string FormatSeconds(double seconds) { return absl::StrFormat("%.3f s", seconds); }

std::string FormatMotion(const RootMotion& motion) {
  const glm::dvec3& moved = motion.position;
  const double turn = 2 * std::acos(std::min(std::abs(motion.rotation.w), 1.0));
  return absl::StrFormat("%.4f %.4f %.4f m, turning %.1f degrees", moved.x, moved.y, moved.z, glm::degrees(turn));
}

std::string FormatMoment(absl::Time time) { return absl::FormatTime("%Y-%m-%d %H:%M", time, absl::LocalTimeZone()); }

}  // namespace keyreel
