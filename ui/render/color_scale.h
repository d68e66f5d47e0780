#pragma once

#include <QColor>
#include <QLinearGradient>
#include <QRect>
#include <QString>
#include <array>

class QPainter;

namespace maquette {

enum class Ramp {
    Sequential,  ///< Dark violet to yellow: amounts.
    Error,       ///< Teal through yellow to red: low is good.
    Depth,       ///< Warm and near to cold and far.
    Diverging,   ///< Blue through grey to red: signed values.
    Grey,
};

/// Turns numbers into colours. A layer that uses one gets a legend, unless the title is empty.
struct ColorScale {
    QString title;
    QString unit;
    float low = 0, high = 1;
    Ramp ramp = Ramp::Sequential;

    [[nodiscard]] const std::array<QRgb, 7>& stops() const;
    [[nodiscard]] QColor colorOf(float value) const;
    [[nodiscard]] QLinearGradient gradient(QPointF lowEnd, QPointF highEnd) const;
    void paintLegend(QPainter& painter, const QRect& area) const;

    static constexpr QSize kLegendSize{196, 58};
};

/// The legend of `Shading::Normals`, in the bottom right corner.
void paintNormalLegend(QPainter& painter, const QRect& canvas);

}  // namespace maquette
