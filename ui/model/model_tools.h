#pragma once

#include <QFrame>

#include "ui/model/edit_tools.h"

class QActionGroup;
class QToolBar;

namespace maquette {

/// The editing tools of one viewport: their buttons in the tool bar, and the card that holds the active one.
class ModelTools : public QFrame {
public:
    ModelTools(Session& session, Viewport& viewport, QToolBar& toolBar, const std::string& stage);

    void setAvailable(bool isAvailable);
    /// Gives the mouse back to the view.
    void leave();

private:
    void activate(EditTool* (*make)(EditTool::Context));

    EditTool::Context context_;
    QActionGroup* actions_;
    EditTool* tool_ = nullptr;
};

}  // namespace maquette
