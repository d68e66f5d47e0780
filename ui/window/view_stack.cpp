#include "ui/window/view_stack.h"

#include <QAction>
#include <QApplication>
#include <QStackedWidget>

#include "ui/model/model_tools.h"
#include "ui/model/model_view.h"
#include "ui/timeline/timeline_panel.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kTimelineHeight = 168;
constexpr QSize kLeastViewSize{200, 120};
constexpr int kPrepareAfterMs = 10;
/// Where the view and the timeline together are lower than this, the timeline makes way for a tool.
constexpr int kRoomyHeight = 600;

}  // namespace

ViewStack::ViewStack(Session& session)
    : QSplitter(Qt::Vertical),
      session_(session),
      stack_(new QStackedWidget),
      timeline_(new TimelinePanel(session, [this](Comparison& second) {
          second.setSizePolicy(stack_->sizePolicy());
          static_cast<QBoxLayout*>(widget(0)->layout())->addWidget(&second, 1);
      })) {
    stack_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);
    addWidget(layRow(nullptr, {stack_}, 3));
    static_cast<QBoxLayout*>(widget(0)->layout())->setStretch(0, 1);
    timeline_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    addWidget(timeline_);
    addActions(timeline_->actions());  // Its keys work while it is hidden too.
    stack_->setMinimumSize(kLeastViewSize);
    setChildrenCollapsible(false);
    setStretchFactor(0, 1);
    setSizes({1, kTimelineHeight});

    connect(&session, &Session::selectionChanged, this, &ViewStack::showSelected);
    auto* preparer = new QTimer(this);
    preparer->setSingleShot(true);
    connect(preparer, &QTimer::timeout, this, &ViewStack::prepareOneView);
    connect(&session, &Session::progressed, preparer, [preparer] {
        if (!preparer->isActive()) preparer->start(kPrepareAfterMs);
    });
    connect(&session, &Session::lookThroughRequested, this, &ViewStack::lookThrough);
    connect(&session, &Session::stagesChanged, this, [this] {
        timeline_->setView(nullptr);
        setFocusProxy(nullptr);
        for (const auto& [stage, view] : std::exchange(views_, {})) delete view;
    });
}

AlgorithmView* ViewStack::currentView() const {
    return dynamic_cast<AlgorithmView*>(stack_->currentWidget());
}

void ViewStack::showTimeline(bool isShown) {
    showsTimeline_ = isShown;
    placeTimeline();
}

void ViewStack::placeTimeline() {
    const QWidget* card =
        currentView() != nullptr ? currentView()->findChild<QFrame*>(ModelTools::kName) : nullptr;
    timeline_->setVisible(showsTimeline_ &&
                          (card == nullptr || card->isHidden() || height() >= kRoomyHeight));
}

bool ViewStack::eventFilter(QObject*, QEvent* event) {
    if (event->type() == QEvent::ShowToParent || event->type() == QEvent::HideToParent) placeTimeline();
    return false;
}

QWidget& ViewStack::timeline() const {
    return *timeline_;
}

void ViewStack::showExplanations(bool isShown) {
    showsExplanations_ = isShown;
    for (QLabel* label : findChildren<QLabel*>("explanation")) label->setVisible(isShown);
}

AlgorithmView& ViewStack::viewOf(const std::string& stage) {
    AlgorithmView*& view = views_[stage];
    if (view == nullptr) {
        stack_->addWidget(view = viewKindOf(stage).make(session_, stage));
        showExplanations(showsExplanations_);
        if (QWidget* card = view->findChild<QFrame*>(ModelTools::kName)) card->installEventFilter(this);
    }
    return *view;
}

/// Making a view and drawing its first frame in one go would hold up the window while it follows a run.
void ViewStack::prepareOneView() {
    if (!session_.workspace() || !session_.activeRun()) return;
    for (const StageStatus& status : session_.workspace()->stages())
        if (status.state != StageState::Skipped && !status.manifest && !views_.contains(status.name))
            return viewOf(status.name).ensurePolished();
}

void ViewStack::showSelected() {
    AlgorithmView* view = &viewOf(session_.selection().stage);
    const bool hadFocus = QApplication::focusWidget() == this;
    stack_->setCurrentWidget(view);
    setFocusProxy(view);
    if (hadFocus) view->setFocus();
    timeline_->setView(view);
    placeTimeline();
}

void ViewStack::lookThrough(int photo) {
    if (dynamic_cast<ModelView*>(currentView()) == nullptr) {
        const Workspace& workspace = *session_.workspace();
        if (!posesStage(workspace).manifest) return;
        session_.selectStage(workspace.stage("mesh").manifest ? "mesh" : posesStage(workspace).name);
    }
    if (auto* view = dynamic_cast<ModelView*>(currentView())) view->lookThrough(photo);
}

}  // namespace maquette
