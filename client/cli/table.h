// Results for people.
#pragma once

#include <string>
#include <vector>

#include "absl/time/time.h"

namespace keyreel {

class Table {
 public:
  // Without headings it has no heading row.
  explicit Table(std::vector<std::string> headings = {});

  void Add(std::vector<std::string> cells);

  // Aligned lines, with the cells escaped for a terminal.
  std::string Render() const;

 private:
  std::vector<std::vector<std::string>> rows_;
};

// Such as "1.25 s".
std::string FormatSeconds(double seconds);

// In the user's time zone, to the minute.
std::string FormatMoment(absl::Time time);

}  // namespace keyreel
