#pragma once

#include <QFrame>

#include "ui/model/edit_tools.h"

class QActionGroup;
class QToolBar;

namespace maquette {

/// The editing tools of one viewport: their buttons in the tool bar, and the card that holds the active one.
class ModelTools : public QFrame {
public:
    /// The card's name as an object.
    static constexpr const char* kName = "Tool card";

    ModelTools(Session& session, Viewport& viewport, QToolBar& toolBar, const std::string& stage,
               decltype(EditTool::Context::anticipate) anticipate);

    using Factory = std::function<EditTool*(EditTool::Context)>;
    /// Puts the tool's button at the end of the tool bar.
    QAction* add(const char* icon, const char* name, Qt::Key key, const Factory& make,
                 const char* label = nullptr);
    void setAvailable(bool isAvailable);
    /// Gives the mouse back to the view.
    void leave();

private:
    void activate(const Factory& make);
    void makeRoom();

    EditTool::Context context_;
    QToolBar& toolBar_;
    QActionGroup* actions_;
    EditTool* tool_ = nullptr;
    QList<int> usualPanes_;  ///< Empty unless they are folded.
};

}  // namespace maquette
