#pragma once

#include <QMenu>
#include <functional>
#include <string>

#include "client/editor/document/composing.h"
#include "client/editor/panels/composed/diagram_view.h"

namespace keyreel::editor {

// A blueprint's graph, or the states of one of its machines.
class BlueprintView : public DiagramView {
 public:
  explicit BlueprintView(Workspace& workspace);

  Diagram CurrentDiagram() const override;

  // The node whose states are shown, or -1 for the graph.
  int machine() const { return machine_; }
  void ShowMachine(int node);
  // Called when that changes.
  std::function<void()> on_turn;

  // What can be added to what is shown, at `at` or else below the rest.
  void AddCreationActions(QMenu& menu, std::optional<QPointF> at);

 private:
  using GraphEdit = std::function<absl::StatusOr<PartPath>(v1::Blueprint&)>;

  void MoveBox(int box, QPointF corner) override;
  void Join(int from, int to, int plug) override;
  void OpenBox(int box) override;
  void ShowMenu(QPointF at, QPoint global) override;

  // Null while the document is none.
  const v1::Blueprint* blueprint() const;
  // Gives each box the place that it has, so that none moves when the layout would change.
  void FixPlaces(v1::Blueprint& edited) const;
  void Edit(const QString& label, const GraphEdit& edit);
  void AddMixer(v1::Node::KindCase kind, QPointF at);
  // In a machine, it gets a state too.
  void AddPlayer(const QString& id, QPointF at);
  PartPath AddState(const std::string& node, QPointF at, v1::Blueprint& edited) const;

  int machine_ = -1;
};

}  // namespace keyreel::editor
