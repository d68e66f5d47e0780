#pragma once

#include <QWidget>

#include "ui/session/session.h"

class QTabBar;
class QToolButton;

namespace maquette {

/// A tab for each stage's view; Alt and its number choose one. Where they do not all fit, the first ones
/// move into a menu.
class ViewTabs : public QWidget {
public:
    explicit ViewTabs(Session& session);

protected:
    void resizeEvent(QResizeEvent*) override { fit(); }

private:
    void refill();
    void showSelected();
    void choose(int tab);
    void fit();

    Session& session_;
    QTabBar* tabs_;
    QToolButton* more_;
};

}  // namespace maquette
