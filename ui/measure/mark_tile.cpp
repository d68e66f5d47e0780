#include "ui/measure/mark_tile.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/text.h"
#include "ui/theme.h"

namespace maquette {
namespace {

using State = ControlSpot::State;
constexpr double kMostEnlargement = 200;
constexpr int kCaptionHeight = 20;
/// A mark that misses the others by more than a hand does is shown in red.
constexpr double kDoubtedErrorPx = 4;

void paintSight(QPainter& painter, QPointF at, QColor color) {
    painter.setBrush(Qt::NoBrush);
    for (const QPen& pen : {QPen(theme::withAlpha(theme::kCanvas, 0.6f), 3.5), QPen(color, 1.5)}) {
        painter.setPen(pen);
        painter.drawEllipse(at, 12, 12);
        for (const QPointF way : {QPointF(1, 0), {-1, 0}, {0, 1}, {0, -1}})
            painter.drawLine(at + way * 4, at + way * 12);
    }
}

}  // namespace

MarkTile::MarkTile(Session& session) : session_(session) {
    setMinimumSize(110, 100);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setCursor(Qt::CrossCursor);
    setFocusPolicy(Qt::StrongFocus);
    connect(&session, &Session::loaded, this, [this] {
        if (!loaded_ && !photo_.name.empty()) load();
    });
}

void MarkTile::setSpot(const Photo& photo, const ControlSpot& spot, double enlargement) {
    const bool isSame = photo.hash == photo_.hash && spot.pixel == spot_.pixel && spot.state == spot_.state;
    photo_ = photo;
    spot_ = spot;
    setAccessibleName(toQt(photo.name));
    if (!isSame) {
        const bool isKnown = spot.state != State::Unknown;
        middle_ =
            isKnown && enlargement > 1 ? std::optional(QPointF(spot.pixel.x, spot.pixel.y)) : std::nullopt;
        enlargement_ = isKnown ? enlargement : 1;
    }
    load();
}

void MarkTile::load() {
    loaded_ = session_.photos().photo(photo_);
    update();
}

QRectF MarkTile::pictureArea() const {
    return rect().adjusted(0, kCaptionHeight, 0, 0);
}

QTransform MarkTile::widgetFromPhoto() const {
    if (!loaded_ || !loaded_->pixels) return {};
    const QSizeF whole = loaded_->upright().mapRect(loaded_->extent()).size();
    const double scale =
        enlargement_ * std::min(width() / whole.width(), pictureArea().height() / whole.height());
    const QPointF middle = middle_.value_or(loaded_->extent().center());
    return QTransform::fromTranslate(-middle.x(), -middle.y()) * loaded_->upright() *
           QTransform::fromScale(scale, scale) *
           QTransform::fromTranslate(pictureArea().center().x(), pictureArea().center().y());
}

void MarkTile::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), theme::kCanvas);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    const QColor color = spot_.errorPx.value_or(0) > kDoubtedErrorPx ? theme::kBad
                         : spot_.state == State::Marked              ? theme::kGood
                         : spot_.state == State::Proposed            ? theme::kWarning
                                                                     : theme::kText;
    if (loaded_ && loaded_->pixels) {
        painter.setTransform(widgetFromPhoto());
        painter.drawImage(loaded_->extent(), loaded_->image());
        painter.resetTransform();
        if (spot_.state != State::Unknown)
            paintSight(painter, widgetFromPhoto().map(QPointF(spot_.pixel.x, spot_.pixel.y)), color);
        if (isKeyed_ && hasFocus()) paintSight(painter, pictureArea().center(), theme::kAccent);
    } else {
        painter.setPen(theme::kMuted);
        painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, loaded_ ? loaded_->error : "Loading…");
    }
    constexpr const char* kStates[] = {"Marked", "Proposed", "Predicted", ""};
    const QString state =
        spot_.errorPx ? QString::asprintf("Off by %.1f px", *spot_.errorPx) : kStates[int(spot_.state)];
    const QRect caption(0, 0, width(), kCaptionHeight), words = caption.adjusted(6, 0, -6, 0);
    painter.fillRect(caption, theme::kRaised);
    painter.setPen(color);
    painter.drawText(words, Qt::AlignVCenter | Qt::AlignRight, state);
    painter.setPen(theme::kText);
    painter.drawText(words, Qt::AlignVCenter,
                     fontMetrics().elidedText(toQt(photo_.name), Qt::ElideLeft,
                                              words.width() - fontMetrics().horizontalAdvance(state) - 8));
    painter.setPen(QPen(theme::kAccent, 2));
    painter.setBrush(Qt::NoBrush);
    if (hasFocus()) painter.drawRect(rect());
}

void MarkTile::markAt(QPointF position) {
    const QPointF pixel = widgetFromPhoto().inverted().map(position);
    if (loaded_ && loaded_->pixels && loaded_->extent().contains(pixel) && pictureArea().contains(position))
        onMark(photo_.name, Vec2d{pixel.x(), pixel.y()});
}

void MarkTile::unmark() {
    if (spot_.state == State::Marked) onMark(photo_.name, {});
}

void MarkTile::shift(QPointF by) {
    if (loaded_) middle_ = widgetFromPhoto().inverted().map(pictureArea().center() - by);
    update();
}

void MarkTile::zoom(QPointF position, double factor) {
    const QPointF pixel = widgetFromPhoto().inverted().map(position);
    enlargement_ = std::clamp(enlargement_ * factor, 1.0, kMostEnlargement);
    shift(position - widgetFromPhoto().map(pixel));
}

void MarkTile::mousePressEvent(QMouseEvent* event) {
    lastPosition_ = event->position();
    isDragged_ = isKeyed_ = false;
}

void MarkTile::mouseMoveEvent(QMouseEvent* event) {
    isDragged_ = isDragged_ || (event->position() - lastPosition_).manhattanLength() > 4;
    if (isDragged_) shift(event->position() - std::exchange(lastPosition_, event->position()));
}

void MarkTile::mouseReleaseEvent(QMouseEvent* event) {
    if (isDragged_) return;
    if (event->button() == Qt::LeftButton) markAt(event->position());
    if (event->button() == Qt::RightButton) unmark();
}

void MarkTile::wheelEvent(QWheelEvent* event) {
    zoom(event->position(), std::pow(1.4, event->angleDelta().y() / 120.0));
}

void MarkTile::keyPressEvent(QKeyEvent* event) {
    const QPointF middle = pictureArea().center();
    const double step = event->modifiers().testFlag(Qt::ShiftModifier) ? 20 : 2;
    isKeyed_ |= event->key() >= Qt::Key_Left && event->key() <= Qt::Key_Down;
    switch (event->key()) {
    case Qt::Key_Left: return shift({step, 0});
    case Qt::Key_Right: return shift({-step, 0});
    case Qt::Key_Up: return shift({0, step});
    case Qt::Key_Down: return shift({0, -step});
    case Qt::Key_Plus: return zoom(middle, 2);
    case Qt::Key_Minus: return zoom(middle, 0.5);
    case Qt::Key_Return: return markAt(middle);
    case Qt::Key_Delete: return unmark();
    default: return QWidget::keyPressEvent(event);
    }
}

}  // namespace maquette
