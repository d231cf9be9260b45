// Results for people.
#pragma once

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "keyreel/playback/root_motion.h"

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

// Such as "0.0000 0.0000 1.2500 m, turning 90.0 degrees".
std::string FormatMotion(const RootMotion& motion);

// In the user's time zone, to the minute.
std::string FormatMoment(absl::Time time);

}  // namespace keyreel
