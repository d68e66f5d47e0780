#pragma once

#include <deque>

#include "ui/render/image_canvas.h"
#include "ui/session/photo_cache.h"

namespace maquette {

enum class MaskTool { Brush, Polygon, Wand, Object };

/// One photo's mask on a canvas, with the tools that change it and their history. Shift makes each restore.
class MaskPainter : public CanvasTool {
public:
    explicit MaskPainter(ImageCanvas& canvas);

    /// Starts from the photo's present mask. Null, or a photo without pixels, empties the canvas.
    void setPhoto(std::shared_ptr<const LoadedPhoto> photo);
    void setTool(MaskTool tool);
    void invert();
    void clear();
    void undo();
    void redo();

    [[nodiscard]] bool hasPhoto() const { return !mask_.isNull(); }
    [[nodiscard]] bool canUndo() const { return !past_.empty(); }
    [[nodiscard]] bool canRedo() const { return !future_.empty(); }
    [[nodiscard]] bool isChanged() const { return mask_ != first_; }
    /// As `maskEdit` takes it: empty if nothing is masked.
    [[nodiscard]] Image<std::uint8_t> mask() const;
    /// What to do next with the tool.
    [[nodiscard]] QString hint() const;
    /// Enter, Backspace and Escape while a polygon is being drawn. False if it has no use for the key.
    bool takeKey(const QKeyEvent& event);

    int brushPx = 48, tolerance = 24;
    std::function<void()> onChanged;

private:
    bool press(const QMouseEvent& event) override;
    void drag(QPointF position) override;
    void release(QPointF position) override;
    void hover(QPointF position) override { cursor_ = position; }
    void paint(QPainter& painter) override;

    [[nodiscard]] QTransform maskFromWidget() const;
    [[nodiscard]] QColor ink() const { return restores_ ? Qt::white : Qt::black; }
    void stroke(QImage& image, QPointF to, double widthPx) const;
    void addCorner(QPointF position);
    void closePolygon();
    void applyWand(QPointF position);
    void cutObject();
    void remember();
    void dropWork();
    void show();

    ImageCanvas& canvas_;
    std::shared_ptr<const LoadedPhoto> photo_;
    QImage colors_;        ///< The photo, at the mask's size.
    QImage mask_, first_;  ///< Grey, and black where masked.
    std::deque<QImage> past_, future_;
    MaskTool tool_ = MaskTool::Brush;
    QPolygonF corners_;  ///< In the mask's pixels.
    QRect box_;          ///< Round the object, likewise.
    QImage hints_, beforeObject_;
    QPolygonF trail_;  ///< Of the drag under way, in the widget.
    QPointF cursor_{-1000, -1000};
    bool restores_ = false, lacksObject_ = false, isCutting_ = false;
    Worker cutter_;
};

}  // namespace maquette
