#include "ui/timeline/comparison.h"

#include "core/pipeline/edits/branch.h"
#include "ui/model/model_view.h"
#include "ui/text.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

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
    return first_ && session_.workspace() && session_.selection().stage == stage_ &&
           session_.workspace()->stage(stage_).recipe == firstKey_;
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

void Comparison::follow() {
    if (view_ == nullptr || !isCurrent() || second_.selection().stage != stage_) return;
    view_->setFocused(first_->isFocused());
    second_.selectPhotos(session_.selection().photo, session_.selection().otherPhoto);
    const int position = first_->position();
    const ShownSteps& steps = view_->steps();
    second_.selectStep(position < 0 || position >= steps.count() ? Selection::kNewest
                                                                 : steps.stepAt(position));
}

}  // namespace maquette
