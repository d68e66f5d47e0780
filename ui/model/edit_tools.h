#pragma once

#include <QPolygonF>
#include <QWidget>

#include "ui/render/viewport.h"
#include "ui/session/session.h"

namespace maquette {

/// One way to edit the model with the mouse. It is also the row of controls that floats over the viewport.
class EditTool : public QWidget, public CanvasTool {
public:
    struct Context {
        Session& session;
        Viewport& viewport;
        std::string stage;
        std::function<void()> leave;
    };

    explicit EditTool(Context context) : context_(std::move(context)) {}
    /// Where the tool's dots are, in the viewport.
    [[nodiscard]] virtual QList<QPointF> handles() const { return {}; }

protected:
    [[nodiscard]] Viewport& viewport() const { return context_.viewport; }
    /// Saves the edit and leaves the tool. One that trims the model brings the stage on show up to date.
    void apply(std::function<Edit(const Workspace&)> make, bool trims);
    /// A button that the key presses too, wherever the focus is in the window.
    [[nodiscard]] QWidget* keyedButton(const QString& text, std::initializer_list<QKeySequence> keys,
                                       std::function<void()> onPress, const char* role = "primary");

    Context context_;
};

/// Drags the six sides of a box.
[[nodiscard]] EditTool* makeCropTool(EditTool::Context context);
/// Encloses points or faces to delete.
[[nodiscard]] EditTool* makeLassoTool(EditTool::Context context);
/// Picks three points of the ground.
[[nodiscard]] EditTool* makeGroundTool(EditTool::Context context);
/// Picks two points, and asks for their distance.
[[nodiscard]] EditTool* makeScaleTool(EditTool::Context context);

}  // namespace maquette
