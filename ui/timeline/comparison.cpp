#include "ui/timeline/comparison.h"

#include <QGridLayout>
#include <QLocale>

#include "core/pipeline/edits/branch.h"
#include "ui/model/model_view.h"
#include "ui/text.h"
#include "ui/views/branch_settings.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr QPoint kFiguresCorner{-8, 44};  ///< From the top right; below the title.
constexpr int kWidestName = 90;

QString numberText(double value) {
    return value == std::floor(value) ? QLocale(QLocale::English).toString(value, 'f', 0)
                                      : QString::number(value, 'g', 3);
}

bool isRecorded(const Workspace& workspace, const std::string& stage) {
    const auto saved = savedSteps(workspace, workspace.stage(stage));
    return saved && saved->exact && ShownSteps(saved, -1).hasPictures();
}

}  // namespace

QString branchTitle(const std::string& name) {
    return name.empty() ? "Main" : toQt(name);
}

Comparison::Comparison(Session& session, AlgorithmView& first, const std::string& branch,
                       std::function<void()> onChanged)
    : session_(session),
      first_(&first),
      stage_(first.stage()),
      firstKey_(session.workspace()->stage(stage_).recipe),
      branch_(branch),
      project_(session.workspace()->project()),
      second_(session.backend(), session.transfer()) {
    setAccessibleName("Comparison");
    layColumn(this, {}, 0);
    project_.apply(followEdit(project_, stage_, branch));
    connect(&second_, &Session::failed, this, [this](const ErrorInfo& error) { session_.tell(error); });
    connect(&second_, &Session::loaded, this, std::move(onChanged));
    open(nullptr);
    compute();
}

Comparison::~Comparison() {
    session_.jobs().cancel(job_);
    delete view_;  // Before the session that it refers to.
}

bool Comparison::isCurrent() const {
    const JobState state = session_.jobs().info(job_).state;
    return state != JobState::Failed && state != JobState::Cancelled && first_ && session_.workspace() &&
           session_.selection().stage == stage_ && session_.workspace()->stage(stage_).recipe == firstKey_;
}

/// In the first session's queue, where the user sees it and can cancel it.
void Comparison::compute() {
    const auto work = [this, current = session_.workspace(), project = project_, stage = stage_,
                       photo = first_->focusPhoto(),
                       needsSteps = !first_->showsOwnSteps()](JobControl& control) -> Reply {
        const std::shared_ptr<ResultStore> store(current, &current->store());
        const auto steps = std::make_shared<Timeline>();
        const auto watch = [&](const StepPlace& place) {
            if (place.stage != stage) return Watch::None;
            return photo < 0 || place.photo == photo ? Watch::Snapshots : Watch::Steps;
        };
        const bool replays = needsSteps && !isRecorded(Workspace(project, store), stage);
        runProject(project, store, {.targets = {stage}, .replay = replays, .timeline = steps, .watch = watch},
                   control);
        return [this, steps] { open(steps); };
    };
    job_ = session_.submit({.title = "Compare with " + branchTitle(branch_).toStdString()}, this, work);
    session_.jobs().move(job_, 0);
}

void Comparison::open(std::shared_ptr<const Timeline> steps) {
    second_.open([project = project_] { return project; },
                 [this, steps = std::move(steps)] {
                     if (!isCurrent()) return;
                     if (steps && steps->count(stage_) > 0)
                         second_.timeline()->replace(stage_, steps->steps(stage_));
                     second_.selectStage(stage_);
                     if (view_ == nullptr) {
                         view_ = viewKindOf(stage_).make(second_, stage_);
                         view_->accompany(*first_, branchTitle(branch_));
                         layout()->addWidget(view_);
                         if (const auto* model = dynamic_cast<ModelView*>(first_.data()))
                             model->viewport().link(static_cast<ModelView*>(view_)->viewport());
                     }
                     follow();
                     emit second_.loaded();
                 });
}

/// Once both results are there.
void Comparison::showFigures() {
    const Workspace &mine = *session_.workspace(), &theirs = *second_.workspace();
    if (figures_ != nullptr || !mine.stage(stage_).manifest || !theirs.stage(stage_).manifest) return;
    figures_ = new QFrame(this);
    makeCard(*figures_);
    figures_->setAccessibleName("Figures of both results");
    auto* grid = new QGridLayout(figures_);
    grid->setContentsMargins(10, 6, 10, 6);
    grid->setVerticalSpacing(1);
    grid->setHorizontalSpacing(12);
    const auto addRow = [grid](const QString& name, const QString& left, const QString& right) {
        const int row = grid->rowCount();
        grid->addWidget(makeLabel(name, "muted"), row, 0);
        grid->addWidget(makeLabel(left), row, 1, Qt::AlignRight);
        grid->addWidget(makeLabel(right, "warning"), row, 2, Qt::AlignRight);
    };
    const auto shortTitle = [this](const std::string& name) {
        return fontMetrics().elidedText(branchTitle(name), Qt::ElideMiddle, kWidestName);
    };
    addRow("", shortTitle(followedBranch(mine.project(), stage_)), shortTitle(branch_));
    const auto& others = theirs.stage(stage_).manifest->figures;
    for (const auto& [name, value] : mine.stage(stage_).manifest->figures) {
        const auto other = std::ranges::find(others, name, &std::pair<std::string, double>::first);
        addRow(titleOf(name), numberText(value), other == others.end() ? "–" : numberText(other->second));
    }
    figures_->show();
    figures_->adjustSize();
    resizeEvent(nullptr);
}

void Comparison::resizeEvent(QResizeEvent*) {
    if (figures_ != nullptr) figures_->move(QPoint(width() - figures_->width(), 0) + kFiguresCorner);
}

void Comparison::follow() {
    if (view_ == nullptr || !isCurrent() || second_.selection().stage != stage_) return;
    showFigures();
    view_->setFocused(first_->isFocused());
    second_.selectPhotos(session_.selection().photo, session_.selection().otherPhoto);
    const int position = first_->position();
    const ShownSteps& steps = view_->steps();
    second_.selectStep(position < 0 || position >= steps.count() ? Selection::kNewest
                                                                 : steps.stepAt(position));
}

}  // namespace maquette
