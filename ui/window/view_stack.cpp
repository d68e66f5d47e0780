#include "ui/window/view_stack.h"

#include <QAction>
#include <QApplication>
#include <QStackedWidget>

#include "ui/model/model_view.h"
#include "ui/text.h"
#include "ui/timeline/timeline_panel.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kTimelineHeight = 168;
constexpr QSize kLeastViewSize{200, 120};
constexpr int kPrepareAfterMs = 10;
constexpr int kTabKeys = 10;  ///< Alt+1 to Alt+0.

/// The stage whose tab stands for this one. A stage that only completes another is reached through the list
/// of stages.
std::string tabOf(const Workspace& workspace, const std::string& stage) {
    const Graph& graph = workspace.graph();
    const int index = graph.indexOf(stage), origin = graph.originOf(index);
    if (origin != kNone) return graph.nodes[origin].name;
    return graph.nodes[index].stage.makes(kCloud) ? "cloud" : stage;
}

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
}

void ViewStack::lookThrough(int photo) {
    if (dynamic_cast<ModelView*>(currentView()) == nullptr) {
        const Workspace& workspace = *session_.workspace();
        if (!posesStage(workspace).manifest) return;
        session_.selectStage(workspace.stage("mesh").manifest ? "mesh" : posesStage(workspace).name);
    }
    if (auto* view = dynamic_cast<ModelView*>(currentView())) view->lookThrough(photo);
}

ViewTabs::ViewTabs(Session& session) {
    setAccessibleName("Views");
    setDrawBase(false);
    setExpanding(false);
    setUsesScrollButtons(false);
    setElideMode(Qt::ElideRight);
    connect(&session, &Session::listChanged, this, [this, &session] {
        const QSignalBlocker quiet(this);
        while (count() > 0) removeTab(0);
        if (!session.workspace()) return;
        const Workspace& workspace = *session.workspace();
        for (const std::string& stage : session.listedStages()) {
            if (tabOf(workspace, stage) != stage) continue;
            const std::string name = workspace.captures().size() > 1 ? stage : viewKindOf(stage).name;
            setTabData(addTab(titleOf(name).replace('&', "&&")), toQt(stage));
            if (tabOf(workspace, session.selection().stage) == stage) setCurrentIndex(count() - 1);
        }
        for (int tab = 0; tab < std::min(count(), kTabKeys); ++tab)
            setTabToolTip(tab, QString("Alt+%1").arg((tab + 1) % kTabKeys));
        updateGeometry();
    });
    connect(&session, &Session::selectionChanged, this, [this, &session] {
        const QSignalBlocker quiet(this);
        const QString stage = toQt(tabOf(*session.workspace(), session.selection().stage));
        for (int tab = 0; tab < count(); ++tab)
            if (tabData(tab) == stage) setCurrentIndex(tab);
    });
    const auto choose = [this, &session](int tab) {
        if (tab >= 0 && tab < count()) session.selectStage(tabData(tab).toString().toStdString());
    };
    connect(this, &QTabBar::currentChanged, this, choose);
    connect(this, &QTabBar::tabBarClicked, this, choose);
    for (int index = 0; index < kTabKeys; ++index)
        addAction("", QKeySequence(QString("Alt+%1").arg((index + 1) % kTabKeys)), this,
                  [choose, index] { choose(index); });
}

}  // namespace maquette
