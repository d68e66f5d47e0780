#pragma once

#include <QFrame>

#include "ui/session/session.h"

class QLabel;
class QListWidget;
class QProgressBar;

namespace maquette {

/// What the window shows while no project is open.
class StartPage : public QFrame {
public:
    explicit StartPage(Session& session);

    /// Lights up the drop area while something is dragged over the window.
    void setHot(bool isHot);
    void chooseInputs();
    void chooseProject();

protected:
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] QWidget* makeDropArea();
    void showProgress();

    Session& session_;
    QFrame* drop_;
    QWidget *sample_, *cancel_;
    QProgressBar* progress_;
    QLabel *activity_, *recentTitle_;
    QListWidget* recent_;
};

}  // namespace maquette
