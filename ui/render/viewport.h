#pragma once

#include <QPointer>
#include <optional>

#include "ui/render/canvas.h"
#include "ui/render/display_frame.h"
#include "ui/render/layers.h"
#include "ui/render/orbit_camera.h"

namespace maquette {

enum class AxisView { Front, Back, Left, Right, Top, Bottom };

/// The 3D canvas. Layers, picks and the camera are in the solver's world.
class Viewport : public Canvas {
public:
    /// Names for `setLayerVisible`.
    static inline const QString kGrid = "Grid", kAxes = "Axes", kDepthShading = "Depth shading";

    using Canvas::Canvas;

    void setDisplayFrame(const DisplayFrame& frame);
    [[nodiscard]] const DisplayFrame& displayFrame() const { return display_; }
    /// Dims what lies outside the cube from -1 to 1, and has `fit` make room for it.
    void setCrop(const std::optional<QMatrix4x4>& cropFromWorld);

    /// Draws the solid layers moved in the world, to preview an edit.
    void setModelMotion(const QMatrix4x4& movedFromWorld);

    [[nodiscard]] const OrbitCamera& camera() const { return camera_; }
    /// Without perspective, all has the scale that it has at the camera's focus. A photo keeps its own.
    void setOrthographic(bool isOrthographic);
    [[nodiscard]] bool isOrthographic() const { return isOrthographic_ && !photo_; }
    /// Whether the user has turned or moved it.
    [[nodiscard]] bool hasChosenDirection() const { return hasChosenDirection_; }
    /// Whether it still follows its layers, because the user has not moved it.
    [[nodiscard]] bool isFitted() const { return isFitted_; }
    void setCamera(const OrbitCamera& camera);
    /// Stops following the layers.
    void holdStill() { setCamera(camera_); }
    /// Makes the two cameras move as one.
    void link(Viewport& other);
    void fit() override;
    void lookFrom(AxisView view);
    /// Stands where the photo was taken, and lays the model over it until the view is moved.
    void lookThrough(const PhotoLayer& photo);
    void leavePhoto();
    [[nodiscard]] const std::optional<PhotoLayer>& photo() const { return photo_; }
    void setModelOpacity(float opacity);

    /// The solid point drawn at or beside a position of the widget.
    [[nodiscard]] std::optional<Vec3f> pick(QPointF position);
    /// The photo of the camera glyph there.
    [[nodiscard]] std::optional<int> pickCamera(QPointF position) const;
    /// Nothing for a point behind the camera.
    [[nodiscard]] std::optional<QPointF> project(Vec3f point) const;
    [[nodiscard]] Vec3f unproject(QPointF position, float depth) const;
    /// Its first three rows give (x, y, w) for a point that is drawn at (x / w, y / w) of the widget.
    [[nodiscard]] QMatrix4x4 screenFromWorld() const;
    /// A sample of the solid layers' positions, without strays.
    [[nodiscard]] std::vector<Vec3f> sampleModel() const { return sample(true); }

    std::function<void()> onPhotoChanged;

protected:
    void drawFrame(Renderer& renderer) override;
    void paintDecorations(QPainter& painter) override;
    void layersChanged() override;
    void beginDrag(QPointF position) override;
    void dragView(QPointF shift, const QMouseEvent& event) override;
    void zoomView(QPointF position, float factor) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Grid {
        Vec3f centre;  ///< In the display frame.
        float radius = 0, spacing = 1;
    };

    [[nodiscard]] std::vector<Vec3f> sample(bool solidOnly) const;
    [[nodiscard]] Vec3f pleasingDirection() const;
    [[nodiscard]] float aspect() const { return float(width()) / float(height()); }
    [[nodiscard]] Frame currentFrame() const;
    void followLayers();
    void placeGrid(const std::vector<Vec3f>& points);
    void drawGrid(Renderer& renderer) const;
    void paintAxes(QPainter& painter) const;
    void cameraMoved();

    DisplayFrame display_;
    OrbitCamera camera_;
    std::optional<QMatrix4x4> cropFromWorld_;
    QMatrix4x4 movedFromWorld_;
    bool isOrthographic_ = false;
    std::optional<PhotoLayer> photo_;
    QPointer<Viewport> linked_;
    Vec3f pivot_;
    Grid grid_;
    bool isFitted_ = true, hasChosenDirection_ = false, layersAreNew_ = true;
};

}  // namespace maquette
