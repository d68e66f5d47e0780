#include "ui/views/algorithm_view.h"

#include <QActionGroup>
#include <QSplitter>

#include "ui/render/canvas.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/tool_bar_fit.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kToolBarHeight = 36;
constexpr int kCaptionWidth = 1500;  ///< Of a long explanation, on one line.
constexpr int kCaptionMargin = 12, kCaptionPadding = 14;

}  // namespace

AlgorithmView::AlgorithmView(Session& session, std::string stage)
    : session_(session),
      stage_(std::move(stage)),
      caption_(makeWrappedLabel("")),
      toolBar_(new QToolBar),
      panes_(new QSplitter) {
    toolBar_->setIconSize({18, 18});
    toolBar_->setFixedHeight(kToolBarHeight);
    keepFitted(*toolBar_);
    caption_->setObjectName("explanation");
    caption_->setContentsMargins(kCaptionMargin, 0, kCaptionMargin, 0);
    panes_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    layColumn(this, {toolBar_, panes_, caption_}, 0);

    refresher_.setSingleShot(true);
    connect(&refresher_, &QTimer::timeout, this, [this] {
        if (isVisible() && session_.workspace() && session_.selection().stage == stage_) refresh();
    });
    for (const auto signal :
         {&Session::workspaceChanged, &Session::selectionChanged, &Session::progressed, &Session::loaded})
        connect(&session, signal, this, &AlgorithmView::invalidate);
}

QString AlgorithmView::explanation() const {
    return caption_->text();
}

std::string AlgorithmView::kindName() const {
    const int capture = workspace().stage(stage_).capture;
    return capture == kNone ? kindOf(workspace().captures()) : workspace().captures()[capture].kind->name;
}

const Roster& AlgorithmView::ownPhotos() const {
    return workspace().resultsAt(stage_).rosterOf(kInputs);
}

void AlgorithmView::invalidate() {
    if (isVisible() && !refresher_.isActive()) refresher_.start(0);
}

const ShownSteps& AlgorithmView::steps() const {
    const std::shared_ptr<Timeline>& timeline = session_.timeline();
    if (showsOwnSteps()) {
        const std::shared_ptr<const StageSteps> own = ownSteps();
        if (std::exchange(source_, {own}) != source_) steps_ = own ? ShownSteps(own, -1) : ShownSteps();
    } else if (std::exchange(source_, {timeline, timeline->revision(), focusPhoto(), isAwaited(),
                                       focusPair_}) != source_) {
        const auto all = std::make_shared<const StageSteps>(timeline->steps(stage_));
        // A run at full speed has only a glimpse of a photo here and there, so all of them are shown.
        steps_ = focusPair_.x >= 0 ? ShownSteps(all, focusPair_.x, focusPair_.y)
                                   : ShownSteps(all, source_.isAwaited && !all->exact ? -1 : source_.photo);
    }
    return steps_;
}

int AlgorithmView::position() const {
    if (!session_.workspace()) return -1;
    if (const int step = session_.selection().step; step != Selection::kNewest)
        return steps().positionOf(step);
    const bool isOver = workspace().stage(stage_).manifest && session_.runningStage() != stage_;
    return isOver || showsOwnSteps() ? -1 : steps().count() - 1;
}

void AlgorithmView::setFocused(bool isFocused) {
    if (std::exchange(isFocused_, isFocused) != isFocused) invalidate();
}

bool AlgorithmView::showsOwnSteps() const {
    return focus_ == Focus::OwnSteps && isFocused_ && !isAwaited();
}

int AlgorithmView::focusPhoto() const {
    return focus_ == Focus::PhotoSteps && isFocused_ ? session_.selection().photo : -1;
}

void AlgorithmView::offerFocus(Focus focus, const QString& name) {
    focus_ = focus;
    focusName_ = name;
}

void AlgorithmView::setFocusPair(Vec2i pair) {
    if (std::exchange(focusPair_, pair) == pair) return;
    session_.selectStep(Selection::kNewest);
    emit session_.loaded();
}

QImage AlgorithmView::grabPicture() const {
    return panes_->grab().toImage();
}

bool AlgorithmView::isAwaited() const {
    return session_.workspace() && !workspace().stage(stage_).manifest && session_.activeRun();
}

StepRecord AlgorithmView::cursorStep() const {
    const int at = position();
    if (at < 0) return {};
    StepRecord record = steps_[at];
    record.snapshot = picturedStep().snapshot;
    return record;
}

StepRecord AlgorithmView::picturedStep() const {
    const int at = position(), pictured = steps_.pictureAt(at);
    return pictured < 0 ? StepRecord() : steps_[pictured];
}

StepRecord AlgorithmView::stepWithPhoto() {
    const bool isLate = awaitsPhoto_.snapshot != nullptr;
    const StepRecord step = isLate ? std::exchange(awaitsPhoto_, {}) : picturedStep();
    if (step.photo < 0 || step.photo >= int(workspace().photos().size())) return step;
    if (!session_.photos().photo(workspace().photos()[step.photo]))
        awaitsPhoto_ = step;
    else if (isLate)
        invalidate();
    return step;
}

void AlgorithmView::accompany(AlgorithmView& first, const QString& title) {
    isCompanion_ = true;
    toolBar_->hide();
    for (const QSplitter* panes : {panes_, first.panes_})
        for (int pane = 1; pane < panes->count(); ++pane) panes->widget(pane)->hide();
    connect(this, &QObject::destroyed, &first, [panes = first.panes_] {
        for (int pane = 1; pane < panes->count(); ++pane) panes->widget(pane)->show();
    });
    for (QAction* action : findChildren<QAction*>()) action->setShortcuts({});
    QLabel* label = makeLabel(title, "warning");
    label->setFixedHeight(kToolBarHeight);
    label->setContentsMargins(12, 0, 12, 0);
    static_cast<QBoxLayout*>(layout())->insertWidget(0, label);

    const auto mine = findChildren<QActionGroup*>(Qt::FindDirectChildrenOnly);
    const auto theirs = first.findChildren<QActionGroup*>(Qt::FindDirectChildrenOnly);
    for (int group = 0; group < mine.size(); ++group) {
        const auto follow = [own = mine[group], other = theirs[group]] {
            const qsizetype chosen = other->actions().indexOf(other->checkedAction());
            if (chosen >= 0) own->actions()[chosen]->trigger();
        };
        connect(theirs[group], &QActionGroup::triggered, this, follow);
        follow();
    }
}

void AlgorithmView::addFitAction(Canvas& canvas) {
    toolBar_->addAction(theme::icon("fit"), "Fit the view (F)", this, [&canvas] { canvas.fit(); });
}

QActionGroup& AlgorithmView::addChoice(const QStringList& names, std::function<void(int)> onChosen) {
    auto* group = new QActionGroup(this);
    for (int index = 0; index < names.size(); ++index) {
        QAction* action = toolBar_->addAction(names[index], this, [this, onChosen, index] {
            onChosen(index);
            invalidate();
        });
        action->setCheckable(true);
        action->setChecked(index == 0);
        group->addAction(action);
    }
    return *group;
}

void AlgorithmView::setContent(QWidget* content) {
    panes_->insertWidget(0, content);
    panes_->setCollapsible(0, false);
}

void AlgorithmView::addSidePane(QWidget* pane) {
    panes_->addWidget(pane);
    panes_->setSizes({2000, 1000});
}

void AlgorithmView::explain(const QString& text) {
    if (caption_->text() == text) return;
    caption_->setText(text);
    caption_->setToolTip(plainTip(text));
    fitCaption(caption_->height());
}

QString AlgorithmView::absence() const {
    const StageStatus& status = workspace().stage(stage_);
    if (status.manifest) return "Loading…";
    if (status.state == StageState::Skipped)
        return "This stage is skipped: it is switched off, or your own COLMAP model or mesh takes its place.";
    if (isCompanion_) return "Computing this branch…";
    if (const std::string running = session_.runningStage(); !running.empty())
        return running == stage_ ? "Working…" : "Waiting for the stage " + toQt(running) + "…";
    if (status.state == StageState::Failed) return toQt(status.errorMessage);
    return "This stage has not run with the current inputs and settings.\nPress Run to compute it.";
}

/// The caption shrinks only with the view, which keeps the picture still while the words change.
void AlgorithmView::fitCaption(int leastHeight) {
    const QRect room(0, 0, std::max(width() - 2 * kCaptionMargin, 1), 0);
    const int needed =
        caption_->fontMetrics().boundingRect(room, Qt::TextWordWrap, caption_->text()).height() +
        kCaptionPadding;
    caption_->setFixedHeight(std::max(leastHeight, std::min(needed, height() / 2)));
}

void AlgorithmView::resizeEvent(QResizeEvent*) {
    const int lines = std::clamp(ceilDiv(kCaptionWidth, std::max(width() - 2 * kCaptionMargin, 1)), 2, 5);
    fitCaption(lines * caption_->fontMetrics().lineSpacing() + kCaptionPadding);
}

void AlgorithmView::showEvent(QShowEvent*) {
    invalidate();
}

}  // namespace maquette
