#include "client/editor/panels/form.h"

#include <QFileDialog>
#include <QSettings>

#include "client/editor/document/text.h"
#include "client/editor/panels/theme.h"
#include "core/formats/table.h"

namespace keyreel::editor {
namespace {

constexpr char kLastFolder[] = "files/folder";

QFileDialog* FileDialog(QWidget* parent, const QString& title, const std::function<void(const QString&)>& done) {
  auto* dialog = new QFileDialog(parent, title, QSettings().value(kLastFolder).toString());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  QObject::connect(dialog, &QFileDialog::fileSelected, parent, [done](const QString& file) {
    QSettings().setValue(kLastFolder, QFileInfo(file).path());
    done(file);
  });
  return dialog;
}

}  // namespace

QLabel* PlainLabel(const QString& text) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

QLineEdit* SearchField(const QString& hint) {
  auto* field = new QLineEdit;
  field->setObjectName("Search");
  field->setPlaceholderText(hint);
  field->setClearButtonEnabled(true);
  field->setFocusPolicy(Qt::ClickFocus);
  field->addAction(Icon("search", kDimColour), QLineEdit::LeadingPosition);
  return field;
}

QMenu* PopupMenu(QWidget* parent) {
  auto* menu = new QMenu(parent);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->setToolTipsVisible(true);
  return menu;
}

Form::Form(QWidget* parent, const QString& title, const QString& introduction) : QDialog(parent) {
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle(title);
  setMinimumWidth(460);
  layout_->setSpacing(10);
  if (!introduction.isEmpty()) layout_->addWidget(PlainLabel(introduction));
  layout_->addLayout(rows_);
  complaint_->setObjectName("Complaint");
  complaint_->hide();
  layout_->addWidget(complaint_);
  layout_->addWidget(buttons_);
  cancel_button()->setAutoDefault(false);
  connect(buttons_, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

void Form::AddRow(const QString& label, QWidget* widget) {
  if (label.isEmpty()) return layout_->insertWidget(layout_->indexOf(rows_), widget, 1);
  widget->setObjectName(label);
  rows_->addRow(label, widget);
  if (rows_->rowCount() == 1) widget->setFocus();
}

QLineEdit* Form::AddText(const QString& label, const QString& value, const QString& hint) {
  auto* field = Add(label, new QLineEdit(value));
  field->setPlaceholderText(hint);
  field->selectAll();
  return field;
}

QDoubleSpinBox* Form::AddNumber(const QString& label, double value, double least, double most, int decimals) {
  auto* field = Add(label, new QDoubleSpinBox);
  field->setDecimals(decimals);
  field->setRange(least, most);
  field->setValue(value);
  return field;
}

QComboBox* Form::AddChoice(const QString& label, const QStringList& choices, const QString& value) {
  auto* field = Add(label, new QComboBox);
  field->addItems(choices);
  field->setCurrentText(value);
  return field;
}

QPushButton* Form::AddButton(const QString& text, const std::function<absl::Status()>& run) {
  QPushButton* button = buttons_->addButton(text, QDialogButtonBox::ActionRole);
  button->setDefault(buttons_->buttons().size() == 2);
  connect(button, &QPushButton::clicked, this, [this, run] {
    const absl::Status status = run();
    status.ok() ? accept() : Complain(Text(status.message()));
  });
  return button;
}

QPushButton* Form::AddAnswer(const QString& text, const std::function<void()>& run) {
  return AddButton(text, [this, run] {
    // Out of the way of whatever the answer opens.
    hide();
    run();
    return absl::OkStatus();
  });
}

void Form::Complain(const QString& text, Severity severity) {
  complaint_->setStyleSheet(severity == Severity::kError ? "color: #ff8a78" : "color: #ffc43c");
  complaint_->setText(WithoutFlags(text));
  complaint_->setVisible(!text.isEmpty());
  layout_->activate();
  resize(width(), std::max(height(), heightForWidth(width())));
}

void AskText(QWidget* parent, const QString& title, const QString& label, const QString& value,
             const std::function<absl::Status(const std::string&)>& done) {
  auto* form = new Form(parent, title);
  const QLineEdit* field = form->AddText(label, value);
  form->AddButton("OK", [field, done] { return done(field->text().trimmed().toStdString()); });
  form->open();
}

void AskFileToRead(QWidget* parent, const QString& title, const std::function<void(const QString&)>& done,
                   QStringList extensions) {
  const QString kind = extensions.isEmpty() ? "Animation" : extensions.front().mid(1).toUpper();
  if (extensions.isEmpty()) {
    for (const std::string& extension : FormatExtensions(false)) extensions << Text(extension);
  }
  QFileDialog* dialog = FileDialog(parent, title, done);
  dialog->setFileMode(QFileDialog::ExistingFile);
  dialog->setNameFilters({kind + " (*" + extensions.join(" *") + ")", "All files (*)"});
  dialog->setOption(QFileDialog::HideNameFilterDetails);
  dialog->open();
}

void AskFileToWrite(QWidget* parent, const QString& title, const QString& name, QStringList extensions,
                    const std::function<void(const QString&)>& done) {
  if (extensions.isEmpty()) {
    extensions = {".fbx", ".glb"};
    for (const std::string& extension : FormatExtensions(true)) extensions << Text(extension);
    extensions.removeDuplicates();
  }
  QStringList filters;
  for (const QString& extension : extensions) filters << extension.mid(1).toUpper() + " (*" + extension + ")";
  QFileDialog* dialog = FileDialog(parent, title, done);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setNameFilters(filters);
  dialog->setDefaultSuffix(extensions.front());
  dialog->selectFile(name.section('/', -1) + extensions.front());
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog,
                   [=](const QString& filter) { dialog->setDefaultSuffix(extensions.value(filters.indexOf(filter))); });
  dialog->open();
}

}  // namespace keyreel::editor
