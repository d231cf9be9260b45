#include <iostream>
#include <string>

#include "absl/strings/match.h"
#include "examples/mannequin/walk.h"
#include "keyreel/codec/keyreel_file.h"

namespace {

constexpr char kUsage[] =
    "Writes Keyreel's sample: a skinned mannequin with a looping walk.\n"
    "Usage: keyreel-mannequin OUT.keyreel\n"
    "For another format, follow it with: keyreel convert OUT.keyreel -o walk.glb\n";

}  // namespace

int main(int argc, char** argv) {
  const std::string argument = argc == 2 ? argv[1] : "";
  if (argument == "--help" || argument == "-h") {
    std::cout << kUsage;
    return 0;
  }
  if (!absl::EndsWithIgnoreCase(argument, ".keyreel")) {
    std::cerr << "error: give one output file, whose name ends in .keyreel.\n" << kUsage;
    return 2;
  }
  const absl::StatusOr<keyreel::Bundle> walk = keyreel::mannequin::MakeWalk();
  const absl::Status status = walk.ok() ? keyreel::WriteKeyreelFile(argument, *walk) : walk.status();
  if (status.ok()) return 0;
  std::cerr << "error: " << status.message() << "\n";
  return 1;
}
