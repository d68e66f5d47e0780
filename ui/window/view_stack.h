#pragma once

#include <QStackedWidget>
#include <QTabBar>

#include "ui/views/algorithm_view.h"

namespace maquette {

/// The selected stage's view. Each is made when it is first shown.
class ViewStack : public QStackedWidget {
public:
    explicit ViewStack(Session& session);
    /// Null while no project is open.
    [[nodiscard]] AlgorithmView* currentView() const { return dynamic_cast<AlgorithmView*>(currentWidget()); }

private:
    void showSelected();

    Session& session_;
    std::map<std::string, AlgorithmView*> views_;
};

/// A tab for each stage's view; Alt and its number choose one.
class ViewTabs : public QTabBar {
public:
    explicit ViewTabs(Session& session);
};

}  // namespace maquette
