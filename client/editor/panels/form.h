// Questions for the user. None of them waits for the answer, so the window goes on playing and saving.
#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <functional>

#include "absl/status/status.h"
#include "client/editor/document/jobs.h"

namespace keyreel::editor {

// Shows its text as it is, whatever that looks like.
QLabel* PlainLabel(const QString& text = {});
// With a button that clears it.
QLineEdit* SearchField(const QString& hint);
// It deletes itself when it closes.
QMenu* PopupMenu(QWidget* parent);

// A dialog that is made with new, shown with open, and deletes itself. Each field's object name is its label.
class Form : public QDialog {
 public:
  Form(QWidget* parent, const QString& title, const QString& introduction = {});

  QLineEdit* AddText(const QString& label, const QString& value = {}, const QString& hint = {});
  QDoubleSpinBox* AddNumber(const QString& label, double value, double least, double most, int decimals = 0);
  QComboBox* AddChoice(const QString& label, const QStringList& choices, const QString& value = {});

  // Without a label, it spans the form and takes the spare height.
  template <typename Widget>
  Widget* Add(const QString& label, Widget* widget) {
    AddRow(label, widget);
    return widget;
  }

  // The first is the default. It closes the form, unless `run` gives an error to show.
  QPushButton* AddButton(const QString& text, const std::function<absl::Status()>& run);
  // For what cannot fail.
  QPushButton* AddAnswer(const QString& text, const std::function<void()>& run);
  QPushButton* cancel_button() const { return buttons_->button(QDialogButtonBox::Cancel); }

  // An empty text takes the last one away.
  void Complain(const QString& text, Severity severity = Severity::kError);

 private:
  void AddRow(const QString& label, QWidget* widget);

  QVBoxLayout* layout_ = new QVBoxLayout(this);
  QFormLayout* rows_ = new QFormLayout;
  QLabel* complaint_ = PlainLabel();
  QDialogButtonBox* buttons_ = new QDialogButtonBox(QDialogButtonBox::Cancel);
};

void AskText(QWidget* parent, const QString& title, const QString& label, const QString& value,
             const std::function<absl::Status(const std::string&)>& done);

// Without `extensions`, it offers every format of animation that can be read.
void AskFileToRead(QWidget* parent, const QString& title, const std::function<void(const QString&)>& done,
                   QStringList extensions = {});

// The first extension is the default. Without any, it offers every format of animation that can be written.
void AskFileToWrite(QWidget* parent, const QString& title, const QString& name, QStringList extensions,
                    const std::function<void(const QString&)>& done);

}  // namespace keyreel::editor
