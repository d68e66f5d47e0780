#include "ui/views/algorithm_view.h"

#include "ui/text.h"
#include "ui/widgets.h"

namespace maquette {

AlgorithmView::AlgorithmView(Session& session, std::string stage)
    : session_(session), stage_(std::move(stage)), caption_(makeWrappedLabel("")), toolBar_(new QToolBar) {
    toolBar_->setIconSize({18, 18});
    // A fixed height keeps the picture still while the words change from step to step.
    caption_->setFixedHeight(42);
    caption_->setContentsMargins(12, 0, 12, 0);
    layColumn(this, {toolBar_, caption_}, 0);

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

void AlgorithmView::invalidate() {
    if (isVisible() && !refresher_.isActive()) refresher_.start(0);
}

void AlgorithmView::setContent(QWidget* content) {
    static_cast<QBoxLayout*>(layout())->insertWidget(1, content, 1);
}

void AlgorithmView::explain(const QString& text) {
    if (caption_->text() == text) return;
    caption_->setText(text);
    caption_->setToolTip(plainTip(text));
}

QString AlgorithmView::absence() const {
    const StageStatus& status = workspace().stage(stage_);
    if (status.manifest) return "Loading…";
    if (const std::string running = session_.runningStage(); !running.empty())
        return running == stage_ ? "Working…" : "Waiting for the stage " + toQt(running) + "…";
    if (status.state == StageState::Failed) return toQt(status.errorMessage);
    return "This stage has not run with the current photos and settings.\nPress Run to compute it.";
}

void AlgorithmView::showEvent(QShowEvent*) {
    invalidate();
}

}  // namespace maquette
