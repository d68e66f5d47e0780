#pragma once

#include <QFrame>
#include <QListWidget>

#include "ui/session/session.h"

namespace maquette {

/// All that the session has told, the newest last.
class MessagesPanel : public QListWidget {
public:
    explicit MessagesPanel(Session& session);
};

/// Shows an error across the top of the window until it is dismissed or the user moves on.
class ErrorBanner : public QFrame {
public:
    explicit ErrorBanner(Session& session);
};

}  // namespace maquette
