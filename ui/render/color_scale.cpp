#include "ui/render/color_scale.h"

#include <QPainter>

#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

/// Returns the area inside its margins, and leaves no pen.
QRect paintPlate(QPainter& painter, const QRect& area, const QString& title) {
    const QRect inner = area.adjusted(10, 6, -10, -5);
    setFontSize(painter, 11);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme::withAlpha(theme::kPanel, 0.9f));
    painter.drawRoundedRect(area, 6, 6);
    painter.setPen(theme::kText);
    painter.drawText(inner, Qt::AlignTop, title);
    painter.setPen(Qt::NoPen);
    return inner;
}

}  // namespace

const std::array<QRgb, 7>& ColorScale::stops() const {
    static constexpr std::array<QRgb, 7> kRamps[] = {
        {0x2d1654, 0x413d88, 0x2f6a9a, 0x20948f, 0x3dba78, 0x98d650, 0xf8e838},
        {0x2f8fa8, 0x4dbba0, 0xa3d575, 0xf2df5c, 0xf6a646, 0xea683e, 0xcf2f45},
        {0xfbe7a1, 0xf7ab5a, 0xe56b5d, 0xad4585, 0x6a3f9e, 0x34469a, 0x182a5c},
        {0x2c62c4, 0x5d92dd, 0x9fbde6, 0xdcdcdc, 0xeeb096, 0xe0785c, 0xc13a37},
        {0x000000, 0x2a2a2a, 0x555555, 0x808080, 0xaaaaaa, 0xd5d5d5, 0xffffff}};
    return kRamps[int(ramp)];
}

QColor ColorScale::colorOf(float value) const {
    const float share = (value - low) / (high - low), at = share > 0 ? 6 * std::min(share, 1.0f) : 0;
    const int stop = std::min(int(at), 5);
    const QColor from(stops()[stop]), to(stops()[stop + 1]);
    const auto mix = [weight = at - float(stop)](float a, float b) { return a + (b - a) * weight; };
    return QColor::fromRgbF(mix(from.redF(), to.redF()), mix(from.greenF(), to.greenF()),
                            mix(from.blueF(), to.blueF()));
}

QLinearGradient ColorScale::gradient(QPointF lowEnd, QPointF highEnd) const {
    QLinearGradient made(lowEnd, highEnd);
    for (int stop = 0; stop < 7; ++stop) made.setColorAt(stop / 6.0, QColor(stops()[stop]));
    return made;
}

void ColorScale::paintLegend(QPainter& painter, const QRect& area) const {
    painter.save();
    const QRect inner = paintPlate(painter, area, unit.isEmpty() ? title : title + " (" + unit + ")");
    const QRect bar(inner.left(), inner.top() + 20, inner.width(), 8);
    painter.setBrush(gradient(bar.topLeft(), bar.topRight()));
    painter.drawRoundedRect(bar, 2, 2);

    painter.setPen(theme::kMuted);
    const auto label = [](float value) { return QString::number(value, 'g', std::abs(value) < 999 ? 3 : 6); };
    painter.drawText(inner, Qt::AlignBottom | Qt::AlignLeft, label(low));
    painter.drawText(inner, Qt::AlignBottom | Qt::AlignHCenter, label((low + high) / 2));
    painter.drawText(inner, Qt::AlignBottom | Qt::AlignRight, label(high));
    painter.restore();
}

void paintNormalLegend(QPainter& painter, const QRect& canvas) {
    QRect area({}, ColorScale::kLegendSize);
    area.moveBottomRight(canvas.bottomRight() - QPoint(10, 10));
    painter.save();
    const QRect inner = paintPlate(painter, area, "The surface faces");
    const int width = inner.width() / 6;
    for (int side = 0; side < 6; ++side) {
        float color[3] = {0.5f, 0.5f, 0.5f};
        color[side / 2] = side % 2 == 0 ? 1 : 0;
        const QRect cell(inner.left() + side * width, inner.top() + 20, width - 2, inner.height() - 20);
        painter.fillRect(QRect(cell.topLeft(), QSize(cell.width(), 8)),
                         QColor::fromRgbF(color[0], color[1], color[2]));
        painter.setPen(theme::kMuted);
        painter.drawText(cell, Qt::AlignBottom | Qt::AlignHCenter,
                         QString(side % 2 == 0 ? "+" : "−") + QChar('X' + side / 2));
    }
    painter.restore();
}

}  // namespace maquette
