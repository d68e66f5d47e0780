#include "ui/panels/settings_panel.h"

#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>

#include "core/pipeline/edits/recipe.h"
#include "core/project/file_hash.h"
#include "ui/panels/setting_editor.h"
#include "ui/session/titles.h"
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

void chooseFile(Session& session, QWidget& window, const std::string& key) {
    const QString start = besideProject(session.workspace()->project());
    const QString path = QFileDialog::getOpenFileName(&window, settingTitle(key), start);
    if (!path.isEmpty()) changeSetting(session, key, path.toStdString());
}

/// The settings whose keys start so have an effect only while another has one of some values.
struct Condition {
    const char *start, *other;
    QStringList values;
};

/// Empty if the setting has an effect.
QString idleNote(const std::string& key, const SettingValues& values) {
    static const Condition kConditions[] = {
        {"features.contrast", "features.detector", {"dog"}},
        {"features.harris_k", "features.detector", {"harris", "orb"}},
        {"features.harris_", "features.detector", {"harris"}},
        {"features.fast_suppress", "features.detector", {"fast"}},
        {"features.fast_", "features.detector", {"fast", "orb"}},
        {"features.orb_", "features.detector", {"orb"}},
        {"features.margin", "features.detector", {"harris", "fast", "orb"}},
        {"matches.ratio", "matches.accept", {"ratio"}},
        {"matches.margin", "matches.accept", {"margin"}},
        {"refine.", "refine.enabled", {"true"}}};
    const auto* condition =
        std::ranges::find_if(kConditions, [&](const Condition& one) { return key.starts_with(one.start); });
    if (condition == std::end(kConditions) || key == condition->other || !values.contains(condition->other) ||
        condition->values.contains(toQt(values.at(condition->other))))
        return {};
    return "It applies only while " + settingTitle(condition->other) + " is " +
           condition->values.join(" or ") + '.';
}

}  // namespace

SettingsPanel::SettingsPanel(Session& session)
    : session_(session), search_(new QLineEdit), area_(new QScrollArea) {
    search_->setAccessibleName("Find a setting");
    search_->setPlaceholderText("Find a setting of any stage");
    search_->setClearButtonEnabled(true);
    area_->setWidgetResizable(true);
    area_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area_->setFocusPolicy(Qt::NoFocus);
    area_->setMinimumHeight(48);
    layColumn(this, {layRow(nullptr, {search_}, 0, {12, 0, 10, 0}), area_});
    setFocusPolicy(Qt::TabFocus);
    setFocusProxy(search_);
    connect(search_, &QLineEdit::textChanged, this, &SettingsPanel::rebuild);
    connect(&session, &Session::selectionChanged, this, [this] {
        // A run changes the view too, and both in one frame would hold up the window.
        session_.activeRun() ? rebuildSoon() : rebuild();
    });
    connect(qApp, &QApplication::focusChanged, this, &SettingsPanel::rebuildSoon);
    connect(&session, &Session::stagesChanged, this, [this] { stage_.clear(); });
    connect(&session, &Session::workspaceChanged, this, &SettingsPanel::showValues);
    connect(&session, &Session::asked, this, [this] { refusals_.clear(); });
    // A value that was refused goes back to the saved one.
    connect(&session, &Session::failed, this, &SettingsPanel::showValues);
}

void SettingsPanel::rebuildSoon() {
    QTimer::singleShot(kRebuildAfterMs, this, &SettingsPanel::rebuild);
}

/// The rows stay while something is half typed, or while a run moves on under the user's hands.
bool SettingsPanel::isBeingEdited() const {
    const QWidget* focus = window()->focusWidget();
    const auto* line = qobject_cast<const QLineEdit*>(focus);
    return area_->isAncestorOf(focus) && (session_.activeRun() || (line != nullptr && line->isModified()));
}

std::vector<DeclaredSetting> SettingsPanel::wanted() const {
    if (sought_.isEmpty()) return session_.workspace()->stage(stage_).stage->declaredSettings();
    std::vector<DeclaredSetting> found = allSettings(session_.workspace()->project());
    std::erase_if(found, [this](const DeclaredSetting& one) {
        const QString words =
            toQt(one.setting.key + ' ' + one.setting.help) + ' ' + settingTitle(one.setting.key);
        return !std::ranges::all_of(sought_.split(' '), [&](const QString& word) {
            return words.contains(word, Qt::CaseInsensitive);
        });
    });
    return found;
}

void SettingsPanel::rebuild() {
    if (!session_.workspace() || (!stage_.empty() && isBeingEdited())) return;
    const QString sought = search_->text().simplified();
    // What a search finds is the same in every stage.
    const std::string before = std::exchange(stage_, session_.selection().stage);
    if (sought_ == sought && (before == stage_ || (!before.empty() && !sought.isEmpty()))) return;
    sought_ = sought;
    rows_.clear();
    refusals_.clear();
    QWidget* form = layColumn(nullptr, {}, 12, {12, 2, 6, 8});
    for (const DeclaredSetting& declared : wanted()) form->layout()->addWidget(makeRow(declared));
    if (rows_.empty())
        form->layout()->addWidget(makeWrappedLabel(sought.isEmpty() ? "This stage has no settings."
                                                                    : "No setting has those words."));
    static_cast<QBoxLayout*>(form->layout())->addStretch();
    area_->setWidget(form);
    showValues();
}

QWidget* SettingsPanel::makeRow(const DeclaredSetting& declared) {
    const Setting& setting = declared.setting;
    const std::string key = setting.key, defaultValue = declared.defaultValue;
    Row row{declared, nullptr,
            new SettingEditor(setting, [this, setting](const std::string& value) { change(setting, value); }),
            makeIconButton("reset", "Reset " + toQt(key),
                           [=, this] { changeSetting(session_, key, defaultValue); }),
            makeWrappedLabel("", "warning")};
    keepPlaceWhenHidden(*row.reset);
    const std::string own = session_.workspace()->stage(stage_).stage->name + '.';
    const bool isPlain = sought_.isEmpty() && key.starts_with(own) && !key.ends_with(".enabled");
    QLabel* name = makeWrappedLabel(isPlain ? titleOf(key.substr(own.size())) : settingTitle(key), "");
    name->setToolTip(plainTip(toQt(key + "\nDefault: " + (defaultValue.empty() ? "none" : defaultValue))));
    name->setMinimumWidth(40);
    QWidget* head = layRow(nullptr, {name, row.reset}, 2, {0, 0, 4, 0});
    static_cast<QBoxLayout*>(head->layout())->setStretch(0, 1);
    row.whole = layColumn(nullptr, {head}, 2);
    if (setting.type == SettingType::Text) {
        QWidget* line = layRow(nullptr, {row.editor}, 2, {0, 0, 4, 0});
        if (namesFile(key))
            line->layout()->addWidget(makeIconButton("folder", "Choose " + toQt(key), [this, key] {
                // A run may replace the rows while the dialog is open.
                QTimer::singleShot(0, this, [this, key] { chooseFile(session_, *window(), key); });
            }));
        row.whole->layout()->addWidget(line);
    } else {
        head->layout()->addWidget(row.editor);
        row.editor->ensurePolished();
        const int needed = setting.type == SettingType::Choice ? row.editor->sizeHint().width() : 0;
        row.editor->setFixedWidth(setting.type == SettingType::Flag ? 20 : std::max(needed, 88));
    }
    const bool isNumber = setting.type == SettingType::Integer || setting.type == SettingType::Real;
    row.whole->layout()->addWidget(row.note);
    row.whole->layout()->addWidget(makeWrappedLabel(toQt(setting.help), "help"));
    row.whole->layout()->addWidget(
        makeWrappedLabel(toQt(key) + (isNumber ? " · " + toQt(rangeOf(setting)) : ""), "key"));
    rows_.push_back(row);
    return row.whole;
}

/// The selected stage if it has the setting, and else the first one that does.
std::string SettingsPanel::ownerOf(const std::string& key) const {
    const auto hasIt = [&](const StageStatus& status) {
        return std::ranges::count(status.stage->declaredSettings(), key,
                                  [](const DeclaredSetting& one) { return one.setting.key; }) > 0;
    };
    const std::vector<StageStatus>& stages = session_.workspace()->everyStage();
    const auto owner = std::ranges::find_if(stages, hasIt);
    const std::string& selected = session_.selection().stage;
    return sought_.isEmpty() || owner == stages.end() || hasIt(session_.workspace()->stage(selected))
               ? selected
               : owner->name;
}

/// What is wrong with a value is said beside it.
void SettingsPanel::change(const Setting& setting, const std::string& value) {
    try {
        setting.set(value);
        if (namesFile(setting.key) && !value.empty() && !QFileInfo(toQt(setting.get())).isFile())
            throw Error(
                {.cause = "there is no file " + setting.get(), .remedy = "Choose one with the button."});
        changeSetting(session_, setting.key, value);
        session_.selectStage(ownerOf(setting.key));
    } catch (const Error& error) {
        refusals_[setting.key] = capitalized(toQt(error.info().cause)) + ". " + toQt(error.info().remedy);
        showValues();
    }
}

void SettingsPanel::showValues() {
    if (!session_.workspace()) return;
    const Project& project = session_.workspace()->project();
    SettingValues values = project.settings;
    for (const Row& row : rows_) values.try_emplace(row.declared.setting.key, row.declared.defaultValue);
    for (const Row& row : rows_) {
        const std::string& key = row.declared.setting.key;
        const bool isChanged = values.at(key) != row.declared.defaultValue;
        const QString idle = idleNote(key, values),
                      branch =
                          branchNote(project.branchOf(project.branches.empty() ? stage_ : ownerOf(key)), key);
        row.editor->setValue(values.at(key));
        row.reset->setVisible(isChanged);
        row.note->setText(refusals_.contains(key) ? refusals_.at(key) : !branch.isEmpty() ? branch : idle);
        row.note->setVisible(!row.note->text().isEmpty());
        row.whole->setVisible(idle.isEmpty() || isChanged || !branch.isEmpty() || !sought_.isEmpty());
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

void addQualityMenu(QMenu& menu, Session& session) {
    QMenu* own = menu.addMenu("Quality");
    QObject::connect(own, &QMenu::aboutToShow, own, [own, &session] {
        own->clear();
        for (const DeclaredSetting& declared : allSettings(session.workspace()->project())) {
            if (declared.setting.key != "quality") continue;
            for (const std::string& choice : declared.setting.choices) {
                QAction* entry = own->addAction(
                    titleOf(choice), own, [&session, choice] { changeSetting(session, "quality", choice); });
                entry->setCheckable(true);
                entry->setChecked(choice == declared.setting.get());
            }
        }
    });
}

void resetSettings(Session& session) {
    session.edit([stage = session.selection().stage](Project& project, const Workspace& workspace) {
        SettingValues defaults;
        for (const auto& [setting, defaultValue] : workspace.stage(stage).stage->declaredSettings())
            if (const auto set = project.settings.find(setting.key);
                setting.key != "quality" && set != project.settings.end() && set->second != defaultValue)
                defaults[setting.key] = defaultValue;
        if (!defaults.empty()) project.apply(settingsEdit(project, defaults));
    });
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
