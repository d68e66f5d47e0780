#pragma once

#include <QListWidget>

#include "ui/session/session.h"

class QLabel;
class QToolButton;

namespace maquette {

/// A row for each stage: its state, its time, what it made, and a button that runs as far as it.
class StagesPanel : public QListWidget {
public:
    explicit StagesPanel(Session& session);

private:
    struct Row {
        std::string stage;
        QToolButton* icon;
        QLabel *summary, *time;
        QToolButton* run;
    };

    void rebuild();
    void showStates();
    void showSelected();
    void showState(const Row& row, const StageStatus& status, StageState state);

    Session& session_;
    std::vector<Row> rows_;
    std::string running_;
    bool isHeld_ = false;
};

}  // namespace maquette
