#include "ui/dialogs/mask_painter.h"

#include <QKeyEvent>
#include <QPainter>

#include "ui/dialogs/mask_regions.h"
#include "ui/render/layers.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kMaskLongSide = 1600;
constexpr std::size_t kUndoDepth = 50;  ///< Each step holds a whole mask.
constexpr double kReachPx = 8, kHintPx = 10;

Image<std::uint8_t> toImage(const QImage& grey) {
    Image<std::uint8_t> image(grey.width(), grey.height());
    for (int y = 0; y < grey.height(); ++y) std::copy_n(grey.constScanLine(y), grey.width(), &image(0, y));
    return image;
}

/// Gives the mask a value wherever the region has the value `where`.
void fill(QImage& mask, const QImage& region, uchar where, uchar value) {
    for (int y = 0; y < mask.height(); ++y) {
        uchar* const row = mask.scanLine(y);
        const uchar* const chosen = region.constScanLine(y);
        for (int x = 0; x < mask.width(); ++x)
            if (chosen[x] == where) row[x] = value;
    }
}

}  // namespace

MaskPainter::MaskPainter(ImageCanvas& canvas)
    : canvas_(canvas), cutter_(1, [this](const ErrorInfo&) {
          dropWork();
          lacksObject_ = true;
          show();
      }) {
    canvas.setTool(this);
}

void MaskPainter::setPhoto(std::shared_ptr<const LoadedPhoto> photo) {
    photo_ = std::move(photo);
    dropWork();
    past_.clear();
    future_.clear();
    first_ = mask_ = {};
    canvas_.clearLayers();
    if (!photo_ || !photo_->pixels) return show();
    const QImage image = photo_->image(), opaque = image.convertToFormat(QImage::Format_Alpha8);
    const QSize size = image.size().scaled(kMaskLongSide, kMaskLongSide, Qt::KeepAspectRatio);
    first_ = mask_ = QImage(opaque.constBits(), opaque.width(), opaque.height(), opaque.bytesPerLine(),
                            QImage::Format_Grayscale8)
                         .scaled(size)
                         .copy();
    const auto* first = static_cast<const Rgba8*>(photo_->pixels->data);
    std::vector<Rgba8> unmasked(first, first + photo_->pixels->count());
    for (Rgba8& pixel : unmasked) pixel.a = 255;
    colors_ = QImage(&unmasked.front().r, image.width(), image.height(), QImage::Format_RGBX8888)
                  .scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
                  .convertToFormat(QImage::Format_RGB888);
    ImageLayer layer;
    layer.pixels = hostArray(std::move(unmasked), image.height());
    layer.area = photo_->extent();
    canvas_.setWorld(layer.area, photo_->upright());
    canvas_.setLayer("Photo", layer);
    show();
}

void MaskPainter::show() {
    if (hasPhoto()) {
        ImageLayer layer;
        layer.pixels = hostArray(toImage(mask_));
        layer.area = photo_->extent();
        layer.content = ImageContent::Mask;
        canvas_.setLayer("Mask", layer);
    }
    canvas_.updateOverlay();
    if (onChanged) onChanged();
}

Image<std::uint8_t> MaskPainter::mask() const {
    const Image<std::uint8_t> image = toImage(mask_);
    return std::ranges::count(image.pixels, 0) > 0 ? image : Image<std::uint8_t>();
}

QString MaskPainter::hint() const {
    switch (tool_) {
    case MaskTool::Brush: return "Paint over what should be ignored. Shift restores; the right button pans.";
    case MaskTool::Polygon:
        return "Click the corners, then the first one or Enter, to ignore the inside. Shift restores it.";
    case MaskTool::Wand: return "Click a colour to ignore all of it that adjoins. Shift restores.";
    default:
        return isCutting_     ? "Finding the object…"
               : lacksObject_ ? "No object stands out there. Drag a box that leaves some background outside."
               : box_.isEmpty() ? "Drag a box round the object; all else will be ignored."
                                : "To correct it, stroke over background, or with Shift over the object.";
    }
}

void MaskPainter::dropWork() {
    cutter_.forget();
    corners_.clear();
    trail_.clear();
    box_ = {};
    lacksObject_ = isCutting_ = false;
}

void MaskPainter::setTool(MaskTool tool) {
    tool_ = tool;
    dropWork();
    show();
}

void MaskPainter::remember() {
    future_.clear();
    past_.push_back(mask_);
    if (past_.size() > kUndoDepth) past_.pop_front();
}

void MaskPainter::undo() {
    if (!canUndo()) return;
    future_.push_back(std::exchange(mask_, past_.back()));
    past_.pop_back();
    setTool(tool_);
}

void MaskPainter::redo() {
    if (!canRedo()) return;
    past_.push_back(std::exchange(mask_, future_.back()));
    future_.pop_back();
    setTool(tool_);
}

void MaskPainter::invert() {
    remember();
    mask_.invertPixels();
    setTool(tool_);
}

void MaskPainter::clear() {
    remember();
    mask_.fill(Qt::white);
    setTool(tool_);
}

QTransform MaskPainter::maskFromWidget() const {
    const double scale = mask_.width() / photo_->extent().width();
    return canvas_.widgetFromWorld().inverted() * QTransform::fromScale(scale, scale);
}

void MaskPainter::stroke(QImage& image, QPointF to, double widthPx) const {
    QPainter painter(&image);
    painter.setTransform(maskFromWidget());
    painter.setPen(QPen(ink(), widthPx, Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(cursor_, to);
    painter.drawPoint(to);
}

bool MaskPainter::press(const QMouseEvent& event) {
    if (!hasPhoto()) return false;
    restores_ = event.modifiers().testFlag(Qt::ShiftModifier);
    cursor_ = event.position();
    if (tool_ == MaskTool::Brush) remember();
    if (tool_ == MaskTool::Polygon) addCorner(cursor_);
    if (tool_ == MaskTool::Wand) applyWand(cursor_);
    drag(cursor_);
    return true;
}

void MaskPainter::drag(QPointF position) {
    if (!hasPhoto()) return;
    if (tool_ == MaskTool::Brush) {
        stroke(mask_, position, brushPx);
        show();
    } else if (tool_ == MaskTool::Object) {
        if (!box_.isEmpty()) stroke(hints_, position, kHintPx);
        trail_ << position;
    }
    cursor_ = position;
}

void MaskPainter::release(QPointF position) {
    const QPolygonF trail = std::exchange(trail_, {});
    if (trail.isEmpty()) return;
    if (box_.isEmpty()) {
        box_ = maskFromWidget().mapRect(QRectF(trail.front(), position).normalized()).toRect() & mask_.rect();
        beforeObject_ = hints_ = mask_;
        hints_.fill(Qt::gray);
    }
    if (!box_.isEmpty()) cutObject();
}

void MaskPainter::cutObject() {
    cutter_.abandon();
    isCutting_ = true;
    cutter_.start([this, colors = colors_, box = box_, hints = hints_]() -> Reply {
        return [this, region = objectRegion(colors, box, hints)] {
            isCutting_ = false;
            lacksObject_ = region.isNull();
            if (lacksObject_) {
                box_ = {};
            } else {
                remember();
                mask_ = beforeObject_;
                fill(mask_, region, 0, 0);
            }
            show();
        };
    });
    show();
}

void MaskPainter::applyWand(QPointF position) {
    const QPointF seed = maskFromWidget().map(position);
    if (!QRectF(mask_.rect()).contains(seed)) return;
    remember();
    fill(mask_, wandRegion(colors_, {int(seed.x()), int(seed.y())}, tolerance), 255, restores_ ? 255 : 0);
    show();
}

/// A click on the last corner closes it too, which is what a double click gives.
void MaskPainter::addCorner(QPointF position) {
    const QPolygonF shown = maskFromWidget().inverted().map(corners_);
    const auto isAt = [&](QPointF corner) { return QLineF(corner, position).length() < kReachPx; };
    if (shown.size() >= 3 && (isAt(shown.front()) || isAt(shown.back()))) return closePolygon();
    corners_ << maskFromWidget().map(position);
}

void MaskPainter::closePolygon() {
    remember();
    QPainter painter(&mask_);
    painter.setPen(Qt::NoPen);
    painter.setBrush(ink());
    painter.drawPolygon(std::exchange(corners_, {}));
    painter.end();
    show();
}

bool MaskPainter::takeKey(const QKeyEvent& event) {
    if (corners_.isEmpty()) return false;
    restores_ = event.modifiers().testFlag(Qt::ShiftModifier);
    switch (event.key()) {
    case Qt::Key_Escape: corners_.clear(); break;
    case Qt::Key_Backspace: corners_.pop_back(); break;
    case Qt::Key_Enter:
    case Qt::Key_Return:
        if (corners_.size() >= 3) closePolygon();
        break;
    default: return false;
    }
    canvas_.updateOverlay();
    return true;
}

void MaskPainter::paint(QPainter& painter) {
    if (!hasPhoto()) return;
    const QPolygonF corners = maskFromWidget().inverted().map(corners_);
    for (const QPen& pen : {QPen(theme::kCanvas, 3), QPen(theme::kText, 1)}) {
        painter.setPen(pen);
        if (tool_ == MaskTool::Brush) painter.drawEllipse(cursor_, brushPx / 2.0, brushPx / 2.0);
        if (!corners.isEmpty()) painter.drawPolyline(QPolygonF(corners) << cursor_);
        if (!box_.isEmpty())
            painter.drawRect(maskFromWidget().inverted().mapRect(QRectF(box_)));
        else if (!trail_.isEmpty())
            painter.drawRect(QRectF(trail_.front(), cursor_).normalized());
    }
    painter.setPen(
        QPen(restores_ ? theme::kGood : theme::kBad, kHintPx, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    if (!box_.isEmpty()) painter.drawPolyline(trail_);
    for (const QPointF& corner : corners) paintHandle(painter, corner, theme::kAccent);
}

}  // namespace maquette
