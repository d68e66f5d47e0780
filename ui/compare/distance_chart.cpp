#include "ui/compare/distance_chart.h"

#include <QPainter>

#include "ui/text.h"
#include "ui/theme.h"

namespace maquette {

void DistanceChart::setSummary(DistanceSummary summary, const QString& rangeText) {
    summary_ = std::move(summary);
    rangeText_ = rangeText;
    setNote(summary_.count > 0 ? countText(summary_.count) + " points" : "");
    update();
}

void DistanceChart::paintField(QPainter& painter) {
    constexpr double kLabelHeight = 14, kStripHeight = 5, kGap = 2;
    if (summary_.histogram.empty()) return;
    const QRectF bars = field().adjusted(0, 0, 0, -kLabelHeight - kStripHeight - kGap);
    const double most = std::ranges::max(summary_.histogram), step = bars.width() / DistanceSummary::kBins;
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (int bin = 0; bin < DistanceSummary::kBins; ++bin) {
        const Rgba8 rgb = summary_.colorOf(summary_.range * ((2.0 * bin + 1) / DistanceSummary::kBins - 1));
        const QColor color(rgb.r, rgb.g, rgb.b);
        const double left = bars.left() + bin * step;
        const double height = std::ceil(bars.height() * summary_.histogram[bin] / most);
        painter.fillRect(QRectF(left, bars.bottom() - height, step, height), color);
        painter.fillRect(QRectF(left, bars.bottom() + kGap, step, kStripHeight), color);
    }
    painter.setPen(QPen(theme::kMuted, 1, Qt::DotLine));
    for (const int side : {-1, 1}) {
        const double x = bars.center().x() + side * bars.width() / 2 * summary_.tolerance / summary_.range;
        painter.drawLine(QPointF(x, bars.top()), QPointF(x, bars.bottom()));
    }
    painter.drawText(field(), Qt::AlignBottom | Qt::AlignLeft, "−" + rangeText_ + " inside");
    painter.drawText(field(), Qt::AlignBottom | Qt::AlignHCenter, "0");
    painter.drawText(field(), Qt::AlignBottom | Qt::AlignRight, "outside +" + rangeText_);
}

}  // namespace maquette
