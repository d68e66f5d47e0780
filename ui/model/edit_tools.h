#pragma once

#include <QWidget>

#include "ui/render/viewport.h"
#include "ui/session/session.h"

class QDoubleSpinBox;

namespace maquette {

/// One way to edit the model with the mouse. It is also the row of controls that floats over the viewport.
class EditTool : public QWidget, public CanvasTool {
public:
    struct Context {
        Session& session;
        Viewport& viewport;
        std::string stage;
        std::function<void()> leave;
        /// Shows this as the stage's result until the real one is there.
        std::function<void(std::shared_ptr<const DrawnGeometry>)> anticipate;
    };
    /// Layers that go when the tool does.
    static inline const QString kSelectionLayer = "Selection", kOpenEdgesLayer = "Open edges";

    explicit EditTool(Context context) : context_(std::move(context)) {}
    /// Where the tool's dots are, in the viewport.
    [[nodiscard]] virtual QList<QPointF> handles() const { return {}; }

protected:
    /// For a handle behind the camera.
    static constexpr QPointF kOutOfSight{-100, -100};

    [[nodiscard]] Viewport& viewport() const { return context_.viewport; }
    /// Saves the edit and leaves the tool unless it stays. One that trims the model brings the stage on show
    /// up to date.
    void apply(std::function<Edit(const Workspace&)> make, bool trims, bool stays = false);
    /// Saves a `Mend` and shows at once what it makes of `mesh` or, if that is null, of the stage's result.
    /// One that would change nothing, or leave nothing, is refused.
    void mendAtOnce(std::shared_ptr<const TexturedMesh> mesh, std::function<Edit(const Workspace&)> make,
                    std::function<void(const std::shared_ptr<const TexturedMesh>&)> onDone = {});
    /// The nearest of `handles()`, which must have some, or -1 if that is out of reach.
    [[nodiscard]] int handleNear(QPointF position, double reachPx) const;
    /// The lowest and the highest corner of what is on show, in that frame.
    [[nodiscard]] std::array<Vec3f, 2> modelBox(const DisplayFrame& frame) const;
    /// For lengths of the display frame.
    [[nodiscard]] QString sizeText(Vec3f sides) const;
    /// Its decimals and steps suit a model of that size.
    [[nodiscard]] static QDoubleSpinBox* lengthField(const QString& name, float size);
    /// A button that the key presses too, wherever the focus is in the window.
    [[nodiscard]] QWidget* keyedButton(const QString& text, std::initializer_list<QKeySequence> keys,
                                       std::function<void()> onPress, const char* role = "primary");

    Context context_;
};

/// Whether the stage's result is the one that is selected from and mended.
[[nodiscard]] bool isFinishedModel(const Workspace& workspace, const std::string& stage);

/// Selects faces of the finished model, and mends them.
[[nodiscard]] EditTool* makeSelectTool(EditTool::Context context);
/// Turns and moves the model, and sets its origin.
[[nodiscard]] EditTool* makePlaceTool(EditTool::Context context);
/// Drags the six sides of a box.
[[nodiscard]] EditTool* makeCropTool(EditTool::Context context);
/// Encloses points or faces to delete.
[[nodiscard]] EditTool* makeLassoTool(EditTool::Context context);
/// Picks three points of the ground.
[[nodiscard]] EditTool* makeGroundTool(EditTool::Context context);

}  // namespace maquette
