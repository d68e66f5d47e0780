#pragma once

#include <QFrame>
#include <QListWidget>

#include "ui/session/session.h"

namespace maquette {

/// What the session has told and what still holds, once each, the newest last.
class MessagesPanel : public QListWidget {
public:
    explicit MessagesPanel(Session& session);

private:
    void add(Severity severity, const QString& text);
    void follow(const Workspace& workspace);
    void dropIf(const std::function<bool(const QListWidgetItem&)>& isOver);

    QStringList standing_;  ///< The messages that last only while the workspace gives rise to them.
};

/// Shows an error across the top of the window until it is dismissed or the user moves on.
class ErrorBanner : public QFrame {
public:
    explicit ErrorBanner(Session& session);
};

}  // namespace maquette
