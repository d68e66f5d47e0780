#pragma once

#include "ui/map/map_scene.h"
#include "ui/render/image_canvas.h"

namespace maquette {

/// A canvas on the sheet, with a scale bar, the coordinates under the cursor and the marks of a scene.
class MapCanvas final : public ImageCanvas {
public:
    static constexpr const char *kContours = "Contours", *kCameras = "Cameras", *kControl = "Control points";

    explicit MapCanvas(Transfer& transfer);

    /// The first fits the view to it; the second lies above it. One without pixels is taken away.
    void showWhole(const MapPicture& picture);
    void showDetail(const MapPicture& picture);
    /// Null while a step is shown. With `showsHeights` there is a key to their colours.
    void showScene(std::shared_ptr<const MapScene> scene, bool showsHeights);
    [[nodiscard]] const std::shared_ptr<const MapScene>& scene() const { return scene_; }
    void setSelectedPhoto(int photo);

    [[nodiscard]] Vec2d placeAt(QPointF position) const;
    [[nodiscard]] QPointF positionOf(Vec2d place) const;
    /// What is on show, with a cell for each of the screen's pixels.
    [[nodiscard]] RasterGrid visibleGrid() const;
    /// In the map's unit, as finely as the pictures on show have it; NaN outside them.
    [[nodiscard]] double heightAt(Vec2d place) const;
    /// The photo whose camera is drawn there, or -1.
    [[nodiscard]] int photoAt(QPointF position) const;

    /// Of a length or an area on the sheet, in the map's unit.
    [[nodiscard]] QString amountText(double amount, int power = 1) const;
    [[nodiscard]] QString coordinatesText() const;

    std::function<void()> onViewMoved, onResized;

private:
    void paintDecorations(QPainter& painter) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

    void showPicture(const char* name, const MapPicture& picture);
    void placeContours();
    void paintBoundary(QPainter& painter) const;
    void paintContourHeights(QPainter& painter) const;
    void paintMarks(QPainter& painter) const;
    void paintScaleBar(QPainter& painter) const;
    void paintKey(QPainter& painter) const;

    std::shared_ptr<const MapScene> scene_;
    RasterGrid extent_;
    double unit_ = 1;  ///< Of the canvas's world, on the sheet.
    ProjectMaps::Part<float> wholeHeights_, detailHeights_;
    bool showsHeights_ = false;
    int selectedPhoto_ = -1;
    std::optional<QPointF> cursor_;
    QTransform painted_;
};

}  // namespace maquette
