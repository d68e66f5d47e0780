#include "ui/timeline/chart.h"

#include <QPainter>

#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {

Chart::Chart(const QString& title) {
    setAccessibleName(title);
    setMinimumSize(60, 64);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

QRectF Chart::field() const {
    return QRectF(rect()).adjusted(9, 25, -9, -7);
}

void Chart::setNote(const QString& note) {
    if (std::exchange(note_, note) != note) update();
}

void Chart::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme::kCanvas);
    painter.drawRoundedRect(rect(), 6, 6);
    setFontSize(painter, 11);
    const QRectF head(9, 4, width() - 18, 17);
    const QString note = painter.fontMetrics().elidedText(note_, Qt::ElideMiddle, int(head.width()));
    const int room = int(head.width()) - painter.fontMetrics().horizontalAdvance(note) - 8;
    painter.setPen(theme::kMuted);
    painter.drawText(head, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(accessibleName(), Qt::ElideRight, room));
    painter.setPen(theme::kText);
    painter.drawText(head, Qt::AlignVCenter | Qt::AlignRight, note);
    setFontSize(painter, 10);
    painter.setBrush(Qt::NoBrush);
    paintField(painter);
}

}  // namespace maquette
