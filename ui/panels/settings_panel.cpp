#include "ui/panels/settings_panel.h"

#include "core/pipeline/edits/recipe.h"
#include "ui/panels/setting_editor.h"
#include "ui/text.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kRebuildAfterMs = 80;

/// Empty unless the branch overrides the setting.
QString branchNote(const Branch* branch, const std::string& key) {
    if (branch == nullptr) return {};
    QStringList changes;
    for (const BranchChange& change : branch->changes)
        if (change.key == key) changes << toQt(change.value) + " from step " + QString::number(change.step);
    return changes.empty() ? QString() : "This branch uses " + changes.join(", then ") + '.';
}

}  // namespace

SettingsPanel::SettingsPanel(Session& session) : session_(session) {
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setFocusPolicy(Qt::NoFocus);
    connect(&session, &Session::selectionChanged, this, [this] {
        // A run changes the view too, and both in one frame would hold up the window.
        if (session_.activeRun())
            QTimer::singleShot(kRebuildAfterMs, this, &SettingsPanel::rebuild);
        else
            rebuild();
    });
    connect(&session, &Session::stagesChanged, this, [this] { stage_.clear(); });
    connect(&session, &Session::workspaceChanged, this, &SettingsPanel::showValues);
    // A value that was refused goes back to the saved one.
    connect(&session, &Session::told, this, &SettingsPanel::showValues);
}

void SettingsPanel::rebuild() {
    if (!session_.workspace()) return;
    if (stage_ == session_.selection().stage) return;
    stage_ = session_.selection().stage;
    const Stage* stage = session_.workspace()->stage(stage_).stage;
    rows_.clear();
    QWidget* form = layColumn(nullptr, {}, 12, {12, 2, 6, 8});
    for (const DeclaredSetting& declared : stage->declaredSettings())
        form->layout()->addWidget(makeRow(declared));
    if (rows_.empty()) form->layout()->addWidget(makeWrappedLabel("This stage has no settings."));
    static_cast<QBoxLayout*>(form->layout())->addStretch();
    setWidget(form);
    showValues();
}

QWidget* SettingsPanel::makeRow(const DeclaredSetting& declared) {
    const std::string key = declared.setting.key, defaultValue = declared.defaultValue;
    const Row row{
        key, defaultValue,
        new SettingEditor(declared.setting,
                          [this, key](const std::string& value) { changeSetting(session_, key, value); }),
        makeIconButton("reset", "Reset " + toQt(key),
                       [=, this] { changeSetting(session_, key, defaultValue); }),
        makeWrappedLabel("", "warning")};
    rows_.push_back(row);
    keepPlaceWhenHidden(*row.reset);
    row.editor->setFixedWidth(declared.setting.type == SettingType::Flag ? 20 : 96);
    QLabel* name = makeLabel(titleOf(key.substr(key.find('.') + 1)));
    name->setToolTip(plainTip(toQt(key + "\nDefault: " + (defaultValue.empty() ? "none" : defaultValue))));
    name->setMinimumWidth(40);
    QWidget* head = layRow(nullptr, {name, nullptr, row.reset, row.editor}, 2, {0, 0, 4, 0});
    return layColumn(nullptr, {head, row.branchNote, makeWrappedLabel(toQt(declared.setting.help), "help")},
                     2);
}

void SettingsPanel::showValues() {
    if (!session_.workspace()) return;
    const SettingValues& values = session_.workspace()->project().settings;
    for (const Row& row : rows_) {
        const std::string& value = values.contains(row.key) ? values.at(row.key) : row.defaultValue;
        row.editor->setValue(value);
        row.reset->setVisible(value != row.defaultValue);
        const QString note = branchNote(session_.workspace()->project().branchOf(stage_), row.key);
        row.branchNote->setText(note);
        row.branchNote->setVisible(!note.isEmpty());
    }
}

QWidget* makeQualityChooser(Session& session) {
    const DeclaredSetting quality = settingsOf<QualityOptions>().front();
    const std::string key = quality.setting.key;
    auto* editor = new SettingEditor(
        quality.setting, [&session, key](const std::string& value) { changeSetting(session, key, value); });
    editor->focusProxy()->setAccessibleName("Quality");
    editor->setToolTip(plainTip(toQt(quality.setting.help)));
    editor->setFixedWidth(84);
    QWidget* row = layRow(nullptr, {makeLabel("Quality", "muted"), editor}, 6, {8, 0, 4, 0});
    QObject::connect(&session, &Session::workspaceChanged, row, [&session, key, editor, row] {
        const Project& project = session.workspace()->project();
        const std::vector<DeclaredSetting> all = allSettings(project);
        const auto found =
            std::find_if(all.begin(), all.end(), [&](const auto& each) { return each.setting.key == key; });
        row->setVisible(found != all.end());
        if (found != all.end()) editor->setValue(found->setting.get());
    });
    return layRow(nullptr, {row});
}

void changeSetting(Session& session, const std::string& key, const std::string& value) {
    session.edit([key, value](Project& project, const Workspace&) {
        const Edit edit = settingsEdit(project, {{key, value}});
        for (const DeclaredSetting& declared : allSettings(project))
            if (declared.setting.key == key && declared.setting.get() != edit.values.at(key))
                project.apply(edit);
    });
}

}  // namespace maquette
