#pragma once

#include "client/editor/panels/form.h"
#include "client/editor/window/flows.h"

namespace keyreel::editor {

// A form whose result plays beside the open asset. It leaves the window usable, so that both can be looked at from
// all sides. An edit closes it, and closing it takes the result away.
class TrialForm : public Form {
 protected:
  TrialForm(MainWindow& window, const QString& title, const QString& about)
      : Form(&window, title, about),
        window_(window),
        jobs_(window.workspace().connection),
        source_(window.document().state().bundle) {
    connect(&window.document(), &AssetDocument::Changed, this, [this] {
      if (window_.document().state().bundle != source_) reject();
    });
    connect(this, &QDialog::finished, this, [this] {
      jobs_.Cancel();
      Stage& stage = window_.workspace().stage;
      if (stage.comparison() && stage.comparison()->second == result_)
        window_.workspace().Report(stage.Compare(std::nullopt));
    });
  }

  MainWindow& window_;
  Jobs jobs_;
  BundlePtr source_;
  BundlePtr result_;
};

}  // namespace keyreel::editor
