#pragma once

#include <QListWidget>

#include "ui/session/session.h"

namespace maquette {

/// The project's edits, oldest first. Choosing one undoes or redoes as far as it.
class HistoryPanel : public QListWidget {
public:
    explicit HistoryPanel(Session& session);

private:
    void refill();
    void goTo(int count);

    Session& session_;
};

}  // namespace maquette
