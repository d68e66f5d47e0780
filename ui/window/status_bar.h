#pragma once

#include <QStatusBar>

#include "ui/session/session.h"

class QLabel;

namespace maquette {

/// Names the back end and why it was chosen, its memory in use, and how its arrays reach the screen.
class StatusBar : public QStatusBar {
public:
    StatusBar(Session& session, const QString& backendReason);

private:
    void refresh();

    Session& session_;
    QLabel *memory_, *transfer_;
    bool hasToldFailure_ = false;
};

}  // namespace maquette
