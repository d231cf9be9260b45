#pragma once

#include <QTreeWidget>
#include <string>
#include <vector>

#include "client/editor/document/workspace.h"

namespace keyreel::editor {

// A slider for each axis, pose or parameter of the document. They change what is shown, and never what is stored.
class ParameterList : public QTreeWidget {
 public:
  explicit ParameterList(Workspace& workspace);

 private:
  struct Dial {
    std::string name;
    PartPath path;
    double least = 0;
    double most = 1;

    bool operator==(const Dial&) const = default;
  };

  class Sliders;

  static std::vector<Dial> DialsOf(const Bundle& bundle);
  void FollowDocument();
  double ValueOf(int row) const;
  void AskName(int row);

  Workspace& workspace_;
  std::vector<Dial> dials_;
};

}  // namespace keyreel::editor
