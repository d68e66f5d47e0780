#include "ui/timeline/branch_dialog.h"

#include <QLineEdit>
#include <QScrollArea>

#include "core/pipeline/edits/branch.h"
#include "core/pipeline/graph/keys.h"
#include "ui/panels/setting_editor.h"
#include "ui/text.h"
#include "ui/views/branch_settings.h"
#include "ui/widgets.h"

namespace maquette {

BranchDialog::BranchDialog(Session& session, const std::string& stage, int step, Reply onStarted,
                           QWidget* parent)
    : QDialog(parent),
      session_(session),
      stage_(stage),
      step_(step + firstStepOf(*session.workspace(), session.workspace()->graph().indexOf(stage))),
      onStarted_(std::move(onStarted)),
      name_(new QLineEdit),
      problem_(makeWrappedLabel("", "warning")) {
    setWindowTitle("New branch");
    setAttribute(Qt::WA_DeleteOnClose);
    const Workspace& workspace = *session.workspace();
    QWidget* form = layColumn(nullptr, {}, 10, {0, 0, 8, 0});
    for (const DeclaredSetting& declared : workspace.stage(stage).stage->declaredSettings()) {
        assign({declared.setting}, settingsAt(workspace.project(), stage, step_));
        form->layout()->addWidget(makeRow(declared.setting));
    }
    static_cast<QBoxLayout*>(form->layout())->addStretch();
    auto* scroller = new QScrollArea;
    scroller->setWidgetResizable(true);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidget(form);

    name_->setAccessibleName("Name of the branch");
    name_->setPlaceholderText("Named after the change");
    QPushButton* start = makeButton(
        "Continue", [this] { accept(); }, "primary");
    const QString from = step == 0 ? "from its start" : QString("after step %1").arg(step - 1);
    layColumn(this,
              {makeLabel("Change the stage " + toQt(stage) + " " + from, "title"),
               makeWrappedLabel("The present result is kept, so that you can compare the two or go back."),
               scroller, layRow(nullptr, {makeLabel("Name"), name_}, 10), problem_,
               layRow(nullptr, {nullptr, makeButton("Cancel", [this] { reject(); }), start})},
              10, {18, 16, 18, 14});
    start->setDefault(true);
    resize(480, 520);
}

QWidget* BranchDialog::makeRow(const Setting& setting) {
    auto* editor =
        new SettingEditor(setting, [this, key = setting.key, old = setting.get()](const std::string& value) {
            changes_[key] = value;
            if (value == old) changes_.erase(key);
            problem_->clear();
        });
    editor->setFixedWidth(setting.type == SettingType::Flag ? 20 : 110);
    QLabel* name = makeLabel(titleOf(setting.key.substr(setting.key.find('.') + 1)));
    return layColumn(
        nullptr, {layRow(nullptr, {name, nullptr, editor}), makeWrappedLabel(toQt(setting.help), "help")}, 2);
}

/// It has the changes of the branch that is followed, as far as this step.
Branch BranchDialog::branch() const {
    const Project& project = session_.workspace()->project();
    Branch made{name_->text().trimmed().toStdString(), stage_};
    if (const Branch* followed = project.branchOf(stage_)) made.changes = followed->changes;
    std::erase_if(made.changes, [this](const BranchChange& change) { return change.step > step_; });
    QStringList words;
    for (const auto& [key, value] : checkedSettings(project, changes_)) {
        made.changes.push_back({step_, key, value});
        words << toQt(key.substr(key.find('.') + 1) + '=' + value);
    }
    const std::string wanted = made.name.empty() ? words.join(", ").toStdString() : made.name;
    const auto isTaken = [&](const Branch& old) { return old.stage == stage_ && old.name == made.name; };
    made.name = wanted;
    for (int number = 2; std::any_of(project.branches.begin(), project.branches.end(), isTaken); ++number)
        made.name = wanted + " " + std::to_string(number);
    return made;
}

void BranchDialog::accept() {
    name_->setFocus();  // A line that is being typed in hands over its value as it loses the focus.
    if (changes_.empty()) return problem_->setText("Change at least one setting.");
    try {
        session_.edit([made = branch()](Project& project, const Workspace&) { startBranch(project, made); },
                      onStarted_);
        QDialog::accept();
    } catch (const Error& error) {
        problem_->setText(error.what());
    }
}

}  // namespace maquette
