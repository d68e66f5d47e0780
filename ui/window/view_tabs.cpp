#include "ui/window/view_tabs.h"

#include <QLayout>
#include <QMenu>
#include <QTabBar>

#include "core/pipeline/graph/ports.h"
#include "ui/text.h"
#include "ui/views/algorithm_view.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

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

ViewTabs::ViewTabs(Session& session)
    : session_(session), tabs_(new QTabBar), more_(makeMenuButton("more", "More views")) {
    tabs_->setAccessibleName("Views");
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    tabs_->setUsesScrollButtons(false);
    tabs_->setElideMode(Qt::ElideRight);
    layRow(this, {nullptr, more_, tabs_, nullptr}, 0);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    connect(&session, &Session::listChanged, this, &ViewTabs::refill);
    connect(&session, &Session::selectionChanged, this, &ViewTabs::showSelected);
    connect(tabs_, &QTabBar::currentChanged, this, &ViewTabs::choose);
    connect(tabs_, &QTabBar::tabBarClicked, this, &ViewTabs::choose);
    connect(more_->menu(), &QMenu::aboutToShow, this, [this] {
        more_->menu()->clear();
        for (int tab = 0; tab < tabs_->count(); ++tab)
            if (!tabs_->isTabVisible(tab))
                more_->menu()->addAction(tabs_->tabText(tab) + '\t' + tabs_->tabToolTip(tab), this,
                                         [this, tab] { choose(tab); });
    });
    for (int index = 0; index < kTabKeys; ++index)
        addAction("", QKeySequence(QString("Alt+%1").arg((index + 1) % kTabKeys)), this,
                  [this, index] { choose(index); });
}

void ViewTabs::refill() {
    const QSignalBlocker quiet(tabs_);
    while (tabs_->count() > 0) tabs_->removeTab(0);
    if (!session_.workspace()) return;
    const Workspace& workspace = *session_.workspace();
    for (const std::string& stage : session_.listedStages()) {
        if (tabOf(workspace, stage) != stage) continue;
        const std::string name = workspace.captures().size() > 1 ? stage : viewKindOf(stage).name;
        const int tab = tabs_->addTab(titleOf(name).replace('&', "&&"));
        tabs_->setTabData(tab, toQt(stage));
        if (tab < kTabKeys) tabs_->setTabToolTip(tab, QString("Alt+%1").arg((tab + 1) % kTabKeys));
    }
    showSelected();
    fit();
}

void ViewTabs::showSelected() {
    const QSignalBlocker quiet(tabs_);
    const QString stage = toQt(tabOf(*session_.workspace(), session_.selection().stage));
    for (int tab = 0; tab < tabs_->count(); ++tab) {
        if (tabs_->tabData(tab) != stage) continue;
        const bool wasInMenu = !tabs_->isTabVisible(tab);
        if (wasInMenu) tabs_->setTabVisible(tab, true);
        tabs_->setCurrentIndex(tab);
        if (wasInMenu) fit();
    }
}

void ViewTabs::choose(int tab) {
    if (tab >= 0 && tab < tabs_->count()) session_.selectStage(tabs_->tabData(tab).toString().toStdString());
}

/// The later views are the ones that a job is finished in.
void ViewTabs::fit() {
    const QSignalBlocker quiet(tabs_);
    const int current = tabs_->currentIndex();
    const auto show = [this](int tab, bool isShown) {
        if (tabs_->isTabVisible(tab) != isShown) tabs_->setTabVisible(tab, isShown);
    };
    for (int tab = 0; tab < tabs_->count(); ++tab) show(tab, true);
    const bool overflows = tabs_->sizeHint().width() > width();
    const int room = width() - (overflows ? more_->sizeHint().width() : 0);
    for (int tab = 0; tab < tabs_->count() && tabs_->sizeHint().width() > room; ++tab)
        show(tab, tab == current);
    more_->setVisible(overflows);
    tabs_->updateGeometry();
}

}  // namespace maquette
