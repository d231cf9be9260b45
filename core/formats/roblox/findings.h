// Warnings that each name many things.
#pragma once

#include <map>
#include <set>
#include <string>

#include "absl/strings/str_replace.h"
#include "core/formats/document.h"
#include "core/model/name_list.h"
#include "core/model/text.h"

namespace keyreel::roblox {

// Gives each sentence once, however many Poses and clips it is about.
class Findings {
 public:
  // `sentence` is a literal with {} where the names go.
  void Add(absl::string_view sentence, absl::string_view name) { names_[sentence].insert(ToUtf8(name)); }

  void AddTo(Warnings& warnings) const {
    for (const auto& [sentence, names] : names_) {
      warnings.push_back(absl::StrReplaceAll(sentence, {{"{}", ListNames(names)}}));
    }
  }

 private:
  std::map<absl::string_view, std::set<std::string>> names_;
};

}  // namespace keyreel::roblox
