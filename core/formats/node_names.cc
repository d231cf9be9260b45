#include "core/formats/node_names.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/model/canonical.h"
#include "core/model/unique_names.h"

namespace keyreel {
namespace {

// A name that is made from a parent's starts afresh past this length, so that deep chains stay short.
constexpr size_t kLongName = 200;

std::string MakeUpName(const NodeToName& node, int place, const std::vector<std::string>& names) {
  if (node.parent < 0) return node.name.empty() ? absl::StrCat("node", place) : std::string(node.name);
  const std::string& above = names[node.parent];
  std::string name = node.name.empty() ? absl::StrCat(above, ".", place) : absl::StrCat(above, "/", node.name);
  if (name.size() <= kLongName) return name;
  if (!node.name.empty()) return std::string(node.name);
  CanonicalHash hash(name);
  return "node-" + absl::BytesToHexString(hash.Finish().substr(0, 4));
}

}  // namespace

std::vector<std::string> UniqueNodeNames(absl::Span<const NodeToName> nodes, absl::Span<const int> order) {
  std::vector<std::string> names(nodes.size());
  UniqueNames unique;
  const auto keep_names = [&](const auto& chosen) {
    for (const int node : order) {
      const std::string own(nodes[node].name);
      if (chosen(nodes[node]) && !own.empty() && unique.Reserve(own)) names[node] = own;
    }
  };
  keep_names([](const NodeToName& node) { return node.joint && node.in_skin; });
  keep_names([](const NodeToName& node) { return node.joint; });
  keep_names([](const NodeToName&) { return true; });
  // Joints count their places first, so that leaving a camera or a mesh out of a file renames none.
  absl::flat_hash_map<int, int> children;
  for (const bool joints : {true, false}) {
    for (const int node : order) {
      if (nodes[node].joint != joints) continue;
      const int place = children[nodes[node].parent]++;
      if (names[node].empty()) names[node] = unique.Take(MakeUpName(nodes[node], place, names));
    }
  }
  return names;
}

}  // namespace keyreel
