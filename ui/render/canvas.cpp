#include "ui/render/canvas.h"

#include <QMouseEvent>
#include <QOpenGLContext>
#include <QPainter>

#include "ui/render/gl_surface.h"
#include "ui/theme.h"

namespace maquette {
namespace {

constexpr double kDragThresholdPx = 4;
constexpr int kMarginPx = 10;
constexpr float kZoomPerNotch = 1.2f, kZoomPerKey = 1.25f;

}  // namespace

Canvas::Canvas(Transfer& transfer) : transfer_(transfer), overlay_(new QWidget(this)) {
    GlSurface::announce(*this);
    overlay_->setAttribute(Qt::WA_TransparentForMouseEvents);
    overlay_->installEventFilter(this);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(120, 90);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

Canvas::~Canvas() {
    if (surface_ != nullptr && window()->isVisible() && !isWindow()) surface_->giveBack();
}

void Canvas::update() {
    if (surface_ != nullptr) surface_->update();
    updateOverlay();
}

QImage Canvas::grabFramebuffer() {
    return surface_ != nullptr ? surface_->grabFramebuffer() : QImage();
}

void Canvas::replaceLayer(const QString& name, std::shared_ptr<const Layer> layer) {
    auto slot =
        std::find_if(layers_.begin(), layers_.end(), [&](const auto& entry) { return entry.first == name; });
    if (slot == layers_.end()) slot = layers_.insert(slot, {name, nullptr});
    if (!layer && !slot->second) return;
    slot->second = std::move(layer);
    layersChanged();
    update();
}

void Canvas::clearLayers() {
    for (const QString& name : layerNames()) removeLayer(name);
}

const Layer* Canvas::layer(const QString& name) const {
    for (const auto& [key, entry] : layers_)
        if (key == name) return entry.get();
    return nullptr;
}

QStringList Canvas::layerNames() const {
    QStringList names;
    for (const auto& [name, entry] : layers_)
        if (entry) names << name;
    return names;
}

void Canvas::setLayerVisible(const QString& name, bool isVisible) {
    if (isVisible == isLayerVisible(name)) return;
    if (isVisible)
        hidden_.erase(name);
    else
        hidden_.insert(name);
    update();
}

std::vector<const Layer*> Canvas::visibleLayers() const {
    std::vector<const Layer*> visible;
    for (const auto& [name, entry] : layers_)
        if (entry && isLayerVisible(name)) visible.push_back(entry.get());
    return visible;
}

void Canvas::setPlaceholder(const QString& text) {
    if (std::exchange(placeholder_, text) != text) updateOverlay();
}

void Canvas::setTool(CanvasTool* tool) {
    tool_ = tool;
    drag_ = Drag::None;
    setCursor(tool != nullptr ? Qt::CrossCursor : Qt::ArrowCursor);
    updateOverlay();
}

Frame Canvas::emptyFrame() const {
    return {.sizePx = size() * devicePixelRatioF(), .pixelRatio = float(devicePixelRatioF())};
}

void Canvas::showEvent(QShowEvent*) {
    if (surface_ != nullptr) return;
    surface_ = GlSurface::borrow(*this, transfer_, [this](Renderer& renderer) { drawFrame(renderer); });
    surface_->show();
    update();
}

void Canvas::hideEvent(QHideEvent* event) {
    if (surface_ != nullptr && !event->spontaneous()) std::exchange(surface_, nullptr)->giveBack();
}

void Canvas::resizeEvent(QResizeEvent*) {
    overlay_->resize(size());
    layersChanged();
    if (surface_ != nullptr) surface_->resize(size());
}

bool Canvas::eventFilter(QObject* watched, QEvent* event) {
    if (watched != overlay_ || event->type() != QEvent::Paint) return false;
    paintOverlayWidget();
    return true;
}

void Canvas::paintOverlayWidget() {
    QPainter painter(overlay_);
    painter.setRenderHint(QPainter::Antialiasing);
    const auto isolated = [&painter](const auto& paint) {
        painter.save();
        paint();
        painter.restore();
    };
    if (layerNames().isEmpty()) {
        painter.setPen(theme::kMuted);
        painter.drawText(rect().adjusted(40, 0, -40, 0), Qt::AlignCenter | Qt::TextWordWrap, placeholder_);
    }
    isolated([&] { paintDecorations(painter); });
    if (paintOverlay) isolated([&] { paintOverlay(painter); });
    if (tool_ != nullptr) isolated([&] { tool_->paint(painter); });
    QRect area({}, ColorScale::kLegendSize);
    area.moveBottomRight(rect().bottomRight() - QPoint(kMarginPx, kMarginPx));
    QStringList shown{""};
    for (const Layer* entry : visibleLayers()) {
        const ColorScale* scale = entry->legend();
        if (scale == nullptr || shown.contains(scale->title)) continue;
        scale->paintLegend(painter, area);
        shown << scale->title;
        area.translate(0, -area.height() - kMarginPx / 2);
    }
}

void Canvas::clicked(QPointF position) {
    if (tool_ != nullptr)
        tool_->click(position);
    else if (onClick)
        onClick(position);
}

void Canvas::mousePressEvent(QMouseEvent* event) {
    if (drag_ == Drag::Tool) return;
    lastPosition_ = event->position();
    const bool isForTool = tool_ != nullptr && event->button() == Qt::LeftButton && tool_->press(*event);
    drag_ = isForTool ? Drag::Tool : Drag::Undecided;
    updateOverlay();
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
    const QPointF position = event->position(), shift = position - lastPosition_;
    if (drag_ == Drag::Undecided && shift.manhattanLength() > kDragThresholdPx) {
        drag_ = Drag::View;
        beginDrag(lastPosition_);
    }
    if (drag_ == Drag::View) {
        dragView(shift, *event);
        lastPosition_ = position;
    } else if (tool_ != nullptr) {
        drag_ == Drag::Tool ? tool_->drag(position) : tool_->hover(position);
        updateOverlay();
    } else if (drag_ == Drag::None && onHover) {
        onHover(position);
    }
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
    const bool isLeft = event->button() == Qt::LeftButton;
    if (drag_ == Drag::Tool && !isLeft) return;
    const Drag ended = std::exchange(drag_, Drag::None);
    if (ended == Drag::Tool) tool_->release(event->position());
    if (ended == Drag::Undecided && isLeft) clicked(event->position());
    updateOverlay();
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event) {
    if (tool_ == nullptr && onDoubleClick && event->button() == Qt::LeftButton)
        onDoubleClick(event->position());
    else
        mousePressEvent(event);
}

void Canvas::wheelEvent(QWheelEvent* event) {
    zoomView(event->position(), std::pow(kZoomPerNotch, float(event->angleDelta().y()) / 120));
}

void Canvas::keyPressEvent(QKeyEvent* event) {
    switch (event->key()) {
    case Qt::Key_F: return fit();
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoomView(QRectF(rect()).center(), kZoomPerKey);
    case Qt::Key_Minus: return zoomView(QRectF(rect()).center(), 1 / kZoomPerKey);
    default: QWidget::keyPressEvent(event);
    }
}

void requestOpenGl() {
    QSurfaceFormat format;
    format.setRenderableType(QSurfaceFormat::OpenGL);
    format.setVersion(3, 3);
    format.setProfile(QSurfaceFormat::CoreProfile);
    format.setDepthBufferSize(24);
    QSurfaceFormat::setDefaultFormat(format);
}

bool hasOpenGl() {
    QOpenGLContext context;
    return context.create() && !context.isOpenGLES() && context.format().version() >= std::pair(3, 3);
}

}  // namespace maquette
