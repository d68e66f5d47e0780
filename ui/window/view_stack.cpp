#include "ui/window/view_stack.h"

#include <QAction>
#include <QOpenGLWidget>

#include "ui/model/model_view.h"
#include "ui/text.h"

namespace maquette {

ViewStack::ViewStack(Session& session) : session_(session) {
    // Qt makes a window anew when it gets its first OpenGL widget, which would flash on the screen.
    addWidget(new QOpenGLWidget);
    connect(&session, &Session::selectionChanged, this, &ViewStack::showSelected);
    connect(&session, &Session::opened, this, [this] {
        for (const auto& [stage, view] : std::exchange(views_, {})) delete view;
    });
    connect(&session, &Session::lookThroughRequested, this, [this](int photo) {
        if (dynamic_cast<ModelView*>(currentView()) == nullptr) {
            const Workspace& workspace = *session_.workspace();
            if (findStage(workspace, "cameras") == nullptr || !workspace.stage("cameras").manifest) return;
            session_.selectStage(workspace.stage("mesh").manifest ? "mesh" : "cameras");
        }
        if (auto* view = dynamic_cast<ModelView*>(currentView())) view->lookThrough(photo);
    });
}

void ViewStack::showSelected() {
    const std::string& stage = session_.selection().stage;
    AlgorithmView*& view = views_[stage];
    if (view == nullptr) addWidget(view = viewKindOf(stage).make(session_, stage));
    setCurrentWidget(view);
}

ViewTabs::ViewTabs(Session& session) {
    setAccessibleName("Views");
    setDrawBase(false);
    setExpanding(false);
    setUsesScrollButtons(false);
    connect(&session, &Session::opened, this, [this, &session] {
        const QSignalBlocker quiet(this);
        while (count() > 0) removeTab(0);
        if (!session.workspace()) return;
        for (const StageStatus& status : session.workspace()->stages())
            addTab(titleOf(viewKindOf(status.stage->name).name));
        for (int tab = 0; tab < count(); ++tab) setTabToolTip(tab, QString("Alt+%1").arg(tab + 1));
    });
    connect(&session, &Session::selectionChanged, this, [this, &session] {
        const QSignalBlocker quiet(this);
        setCurrentIndex(stageIndex(session.workspace()->project().kind, session.selection().stage));
    });
    connect(this, &QTabBar::currentChanged, this,
            [&session](int index) { session.selectStage(session.workspace()->stages()[index].stage->name); });
    for (int index = 0; index < 9; ++index)
        addAction("", QKeySequence(QString("Alt+%1").arg(index + 1)), this,
                  [this, index] { setCurrentIndex(index); });
}

}  // namespace maquette
