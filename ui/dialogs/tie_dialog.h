#pragma once

#include <QDialog>
#include <array>

#include "ui/session/session.h"

class QLabel;
class QPushButton;

namespace maquette {

/// Marks one spot of the scene in three photos, to attach a photo that matching could not. Each point that is
/// added is an edit. It deletes itself when closed.
class TieDialog : public QDialog {
public:
    TieDialog(Session& session, int photo, QWidget* parent);

private:
    class Pane;

    void refresh();
    void addPoint();

    Session& session_;
    std::array<Pane*, 3> panes_{};
    QLabel* count_;
    QPushButton* add_;
};

}  // namespace maquette
