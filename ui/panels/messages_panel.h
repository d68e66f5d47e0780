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

/// Shows an error until it is dismissed or the user moves on. It floats over the top of `page`, or over the
/// foot of `view` while that is on show, and so moves nothing.
class ErrorBanner : public QFrame {
public:
    static constexpr const char* kName = "Error banner";

    ErrorBanner(Session& session, QWidget& page, QWidget& view);

private:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void place();

    QWidget& view_;
};

}  // namespace maquette
