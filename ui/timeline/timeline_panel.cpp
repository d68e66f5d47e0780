#include "ui/timeline/timeline_panel.h"

#include <QAbstractSlider>
#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QInputDialog>
#include <QMenu>
#include <QTabBar>

#include "core/pipeline/edits/branch.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/timeline/branch_dialog.h"
#include "ui/timeline/plot.h"
#include "ui/timeline/step_track.h"
#include "ui/views/branch_settings.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kSpeeds[] = {0, 1, 2, 5, 15, 60};
constexpr std::size_t kMostUsualPlots = 3;

std::vector<PlotSpec> usualPlots(const ShownSteps& steps) {
    std::vector<PlotSpec> specs;
    std::set<std::string> known{"accepted"};
    for (int position = 0; position < steps.count(); ++position)
        for (const auto& [name, value] : steps[position].values)
            if (specs.size() < kMostUsualPlots && known.insert(name).second)
                specs.push_back({name, titleOf(name)});
    return specs;
}

}  // namespace

TimelinePanel::TimelinePanel(Session& session, std::function<void(Comparison&)> place)
    : session_(session),
      player_(session),
      place_(std::move(place)),
      cursor_(makeLabel("")),
      state_(makeLabel("", "warning")),
      track_(new StepTrack(session, player_)),
      plotRow_(layRow(nullptr, {})) {
    setAccessibleName("Timeline");
    cursor_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    result_ = makeControl("done", "Show the result", QKeySequence("Shift+End"), [this] { player_.leave(); });
    result_->setText("Result");
    result_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    result_->setCheckable(true);
    QWidget* head = layRow(nullptr, {makeTransport(), cursor_, state_, makeBranchControls()}, 12);
    static_cast<QBoxLayout*>(head->layout())->setStretch(1, 1);
    plotRow_->setMinimumHeight(64);
    layColumn(this, {head, layRow(nullptr, {track_, result_}), plotRow_}, 3, {8, 5, 8, 8});
    static_cast<QBoxLayout*>(layout())->setStretch(2, 1);

    refresher_.setSingleShot(true);
    connect(&refresher_, &QTimer::timeout, this, &TimelinePanel::refresh);
    connect(qApp, &QApplication::focusChanged, this, [this](QWidget*, QWidget* now) { shareKeysWith(now); });
    player_.onChanged = [this] { invalidate(); };
}

TimelinePanel::~TimelinePanel() {
    player_.onChanged = {};
    disconnect(qApp, nullptr, this, nullptr);
    delete comparison_;
}

QToolButton* TimelinePanel::makeControl(const QString& icon, const QString& name, const QKeySequence& key,
                                        std::function<void()> action) {
    QToolButton* button = makeIconButton(icon, name, [this, action = std::move(action)] {
        action();
        invalidate();
    });
    button->setToolTip(name + " (" + key.toString(QKeySequence::NativeText) + ")");
    keys_.emplace_back(addAction(name, key, button, &QToolButton::click), key);
    return button;
}

QWidget* TimelinePanel::makeTransport() {
    play_ = makeControl("play", "Play or pause", Qt::Key_Space,
                        [this] { player_.isPlaying() ? player_.pause() : player_.play(); });
    auto* speed = new QComboBox;
    speed->setAccessibleName("Speed");
    speed->setFocusPolicy(Qt::TabFocus);
    speed->setToolTip("How fast the steps are played");
    for (const int rate : kSpeeds)
        speed->addItem(rate == 0 ? "Auto speed" : QString(rate == 1 ? "%1 step/s" : "%1 steps/s").arg(rate));
    connect(speed, &QComboBox::currentIndexChanged, this,
            [this](int index) { player_.setStepsPerSecond(kSpeeds[index]); });

    focus_ = new QCheckBox;
    focus_->setFocusPolicy(Qt::TabFocus);
    focus_->setToolTip("Off, the timeline has the steps of the whole stage");
    connect(focus_, &QCheckBox::clicked, this, [this](bool isOn) {
        player_.leave();
        player_.view()->setFocused(isOn);
    });
    QWidget* buttons = layRow(
        nullptr,
        {makeControl("to-start", "To the first step", Qt::Key_Home, [this] { player_.toStart(); }),
         makeControl("step-back", "Step back", Qt::Key_Left, [this] { player_.stepBack(); }), play_,
         makeControl("step", "Step", Qt::Key_Right, [this] { player_.stepForward(); }),
         makeControl("to-end", "Run to the end of the stage", Qt::Key_End, [this] { player_.toEnd(); })},
        0);
    return layRow(nullptr, {buttons, speed, focus_}, 8);
}

QWidget* TimelinePanel::makeBranchControls() {
    fork_ = makeControl("branch", "Change a setting from here on, as a branch", Qt::Key_B,
                        [this] { askForBranch(); });
    branches_ = new QComboBox;
    branches_->setAccessibleName("Branch");
    branches_->setFocusPolicy(Qt::TabFocus);
    branches_->setToolTip("The branch that this stage and the later ones follow");
    branches_->setFixedWidth(130);
    connect(branches_, &QComboBox::activated, this, [this](int index) { followBranch(branchNames_[index]); });
    compare_ = makeMenuButton("compare", "Compare with another branch");
    connect(compare_->menu(), &QMenu::aboutToShow, this, [this] { fillComparisons(*compare_->menu()); });
    compare_->setCheckable(true);
    manage_ = makeMenuButton("more", "Rename or delete this branch");
    manage_->menu()->addAction("Rename…", this, [this] { renameBranch(); });
    manage_->menu()->addAction("Delete", this, [this] { deleteBranch(); });
    return layRow(nullptr, {branches_, manage_, compare_, fork_}, 2);
}

/// The keys work anywhere in the window, except in a control that has a use for them itself.
void TimelinePanel::shareKeysWith(const QWidget* focused) {
    const bool takesSpace =
        qobject_cast<const QAbstractButton*>(focused) || qobject_cast<const QComboBox*>(focused);
    const bool isSlider = qobject_cast<const QAbstractSlider*>(focused) != nullptr;
    const bool takesArrows = isSlider || qobject_cast<const QTabBar*>(focused);
    for (const auto& [action, key] : keys_) {
        const Qt::Key plain = key[0].key();
        const bool isEnd = plain == Qt::Key_Home || plain == Qt::Key_End;
        const bool isArrow = plain == Qt::Key_Left || plain == Qt::Key_Right;
        const bool yields =
            (plain == Qt::Key_Space && takesSpace) || (isArrow && takesArrows) || (isEnd && isSlider);
        action->setShortcut(yields ? QKeySequence() : key);
    }
}

void TimelinePanel::setView(AlgorithmView* view) {
    if (view == nullptr) delete comparison_;
    player_.setView(view);
}

void TimelinePanel::invalidate() {
    if (!refresher_.isActive()) refresher_.start(0);
}

void TimelinePanel::refresh() {
    if (comparison_ && !comparison_->isCurrent()) delete comparison_;
    AlgorithmView* view = player_.view();
    setEnabled(view != nullptr && session_.workspace()->stage(view->stage()).state != StageState::Skipped);
    if (view == nullptr) return;
    if (comparison_) comparison_->follow();
    if (const bool isPlaying = player_.isPlaying(); play_->property("isPlaying") != isPlaying) {
        play_->setProperty("isPlaying", isPlaying);
        play_->setIcon(theme::icon(isPlaying ? "pause" : "play"));
    }
    focus_->setText(view->focusName());
    focus_->setChecked(view->isFocused());
    focus_->setVisible(!view->focusName().isEmpty());
    result_->setChecked(view->position() < 0 && !player_.isSeeking());
    cursor_->setText(describeCursor());
    state_->setText(player_.isSeeking() && !player_.isPlaying()     ? "Solving…"
                    : player_.holdsSolver() && !player_.isPlaying() ? "Solver held"
                                                                    : "");
    track_->update();
    refreshBranches();
    refreshPlots();
}

QString TimelinePanel::describeCursor() const {
    const int position = player_.view()->position();
    if (position < 0) return {};
    const ShownSteps& steps = player_.view()->steps();
    const StepRecord& step = steps[position];
    QStringList parts{titleOf(step.phase)};
    if (steps.all().exact) parts.prepend(QString("Step %1").arg(steps.stepAt(position)));
    if (step.value("accepted", 1) == 0) parts << "rejected";
    if (const double level = step.value("level", -1); level >= 0) parts << QString("level %1").arg(level);
    if (step.photo >= 0 && step.photo < int(session_.workspace()->photos().size()) &&
        player_.view()->focusPhoto() < 0)
        parts << toQt(session_.workspace()->photos()[step.photo].name);
    return parts.join("  ·  ");
}

void TimelinePanel::refreshBranches() {
    const Project& project = session_.workspace()->project();
    const std::string& stage = player_.view()->stage();
    std::vector<std::string> names{""};
    for (const Branch& branch : project.branches)
        if (branch.stage == stage) names.push_back(branch.name);
    if (std::exchange(branchNames_, names) != names) {
        branches_->clear();
        for (const std::string& name : names) branches_->addItem(branchTitle(name));
    }
    branches_->setCurrentIndex(int(std::ranges::find(names, followedBranch(project, stage)) - names.begin()));
    branches_->setVisible(names.size() > 1);
    manage_->setVisible(project.branchOf(stage) != nullptr);
    compare_->setVisible(names.size() > 1);
    compare_->setChecked(comparison_ != nullptr);
    fork_->setEnabled(!session_.workspace()->stage(stage).stage->settings.empty());
}

void TimelinePanel::refreshPlots() {
    const AlgorithmView& view = *player_.view();
    std::vector<PlotSpec> specs = view.plots();
    if (specs.empty()) specs = usualPlots(view.steps());
    const auto isSame = [](const Plot* plot, const PlotSpec& spec) {
        return plot->spec().title == spec.title;
    };
    const StageStatus& status = session_.workspace()->stage(view.stage());
    const std::tuple subject{status.recipe, view.focusPhoto(), view.focusPair(), view.showsOwnSteps()};
    if (std::exchange(plotted_, subject) != subject ||
        !std::equal(plots_.begin(), plots_.end(), specs.begin(), specs.end(), isSame)) {
        qDeleteAll(std::exchange(plots_, {}));
        for (const PlotSpec& spec : specs) {
            plotRow_->layout()->addWidget(plots_.emplace_back(new Plot(spec)));
            plots_.back()->onScrub = [this](int position, bool isFinal) {
                isFinal ? player_.goTo(position) : player_.peekAt(position);
            };
        }
    }
    const int cursor = view.position();
    const ShownSteps* other = comparison_ && comparison_->view() ? &comparison_->view()->steps() : nullptr;
    const bool areCutShort = status.manifest && player_.hasMoreToCome();
    for (Plot* plot : plots_) plot->setSteps(view.steps(), other, cursor, areCutShort);
}

/// Only a step of the stage's own, counted one by one, can be a fork; anywhere else the branch starts anew.
void TimelinePanel::askForBranch() {
    player_.pause();
    const AlgorithmView& view = *player_.view();
    const int position = view.position();
    const bool isCounted = position >= 0 && !view.showsOwnSteps() && view.steps().all().exact;
    const int step = isCounted ? view.steps().stepAt(position) + 1 : 0;
    const Reply runOn = [self = QPointer(this)] {
        if (self) self->player_.toEnd();
    };
    (new BranchDialog(session_, view.stage(), step, runOn, this))->open();
}

void TimelinePanel::followBranch(const std::string& name) {
    const std::string stage = player_.view()->stage();
    if (name == followedBranch(session_.workspace()->project(), stage)) return;
    session_.edit([stage, name](Project& project, const Workspace&) {
        project.apply(followEdit(project, stage, name));
    });
}

void TimelinePanel::renameBranch() {
    const std::string stage = player_.view()->stage(), name = branchNames_.at(branches_->currentIndex());
    auto* dialog = new QInputDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Rename the branch");
    dialog->setLabelText("Name");
    dialog->setTextValue(toQt(name));
    dialog->setOkButtonText("Rename");
    connect(dialog, &QInputDialog::textValueSelected, this, [this, stage, name](const QString& text) {
        const std::string newName = text.trimmed().toStdString();
        if (newName == name) return;
        session_.edit([=](Project& project, const Workspace&) {
            project.apply(renameBranchEdit(project, stage, name, newName));
        });
    });
    dialog->open();
}

void TimelinePanel::deleteBranch() {
    session_.edit(
        [stage = player_.view()->stage(), name = branchNames_.at(branches_->currentIndex())](
            Project& project, const Workspace&) { project.apply(deleteBranchEdit(project, stage, name)); });
}

void TimelinePanel::fillComparisons(QMenu& menu) {
    menu.clear();
    for (int index = 0; index < int(branchNames_.size()); ++index) {
        if (index == branches_->currentIndex()) continue;
        const std::string name = branchNames_[index];
        QAction* action = menu.addAction(branchTitle(name).replace('&', "&&"), this, [this, name](bool isOn) {
            delete comparison_;
            invalidate();
            if (!isOn) return;
            if (!player_.view()->steps().all().exact) player_.fillTimeline();
            comparison_ = new Comparison(session_, *player_.view(), name, [this] { invalidate(); });
            place_(*comparison_);
        });
        action->setCheckable(true);
        action->setChecked(comparison_ && comparison_->branch() == name);
    }
}

}  // namespace maquette
