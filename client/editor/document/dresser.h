#pragma once

#include <set>
#include <string>

#include "client/editor/document/jobs.h"
#include "client/editor/document/stage.h"

namespace keyreel::editor {

// Fetches the meshes of a shot's characters and props, which do not come with it, for the stage's wardrobe.
class Dresser : public QObject {
 public:
  Dresser(const Connection& connection, const AssetDocument& document, Stage& stage);

 private:
  void Fetch();

  const Connection& connection_;
  const AssetDocument& document_;
  Stage& stage_;
  Jobs jobs_;
  std::set<std::string> asked_;
};

}  // namespace keyreel::editor
