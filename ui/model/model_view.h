#pragma once

#include "ui/render/viewport.h"
#include "ui/views/algorithm_view.h"

class QMenu;

namespace maquette {

class Coverage;
class ModelTools;
class PhotoBar;
class PointCard;

/// A stage's geometry in the 3D viewport, with the controls and editing tools that all 3D views share.
class ModelView : public AlgorithmView {
public:
    /// The names of the usual layers.
    static inline const QString kPoints = "Points", kMesh = "Mesh", kCameras = "Cameras";

    ModelView(Session& session, const std::string& stage);

    [[nodiscard]] Viewport& viewport() const { return *viewport_; }
    void lookThrough(int photo);

protected:
    void refresh() override;
    /// Sets the layers for a step that has a snapshot. This one draws the arrays "positions", "normals",
    /// "colors" and "faces". Like `showResult`, it is called only when what it shows has changed.
    virtual void showStep(const StepRecord& step);
    /// Sets the layers for the stage's result, or for the newest earlier one while there is none.
    virtual void showResult();

    /// Sets the layer `kPoints` or `kMesh` in the shading that the user chose, and removes the other.
    void showGeometry(const DrawnGeometry& geometry);
    /// Sets the layer `kCameras`, marking the selected photo.
    void showCameras(std::vector<CameraGlyph> glyphs);
    /// Has `showStep` or `showResult` called again, after a control of the view has changed.
    void redraw();
    /// Whether the user has chosen the colouring by uncertainty.
    [[nodiscard]] bool showsUncertainty() const { return showsUncertainty_; }
    [[nodiscard]] ModelTools& tools() const { return *tools_; }

    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    /// All that the layers depend on.
    struct Shown {
        std::shared_ptr<const void> snapshot, cameras, geometry;
        int photo = -1;
        bool operator==(const Shown&) const = default;
    };

    void addShadingActions();
    void addCoverageAction(QActionGroup& modes);
    void addViewActions();
    void fillLayerMenu(QMenu& menu);
    [[nodiscard]] std::shared_ptr<const DrawnGeometry> resultGeometry() const;
    void clicked(QPointF position);
    void paintOverlay(QPainter& painter) const;

    Viewport* viewport_;
    PhotoBar* photoBar_;
    PointCard* pointCard_;
    ModelTools* tools_;
    Shading shading_ = Shading::Color;
    bool showsUncertainty_ = false;
    std::optional<Shown> shown_;
    QActionGroup* modes_ = nullptr;
    QAction *showsCoverage_ = nullptr, *orthographic_ = nullptr;
    Coverage* coverage_ = nullptr;
    /// What an edit has made of the model, until the result of that recipe is loaded.
    std::shared_ptr<const DrawnGeometry> anticipated_;
    std::string anticipatedRecipe_;
    QString note_;  ///< Says that the model on show is not the stage's result.
};

}  // namespace maquette
