#pragma once

#include "core/compare/compare.h"
#include "ui/timeline/chart.h"

namespace maquette {

/// The histogram of a comparison, in the colours of its map, which it is the legend of.
class DistanceChart final : public Chart {
public:
    DistanceChart() : Chart("Distances") {}
    /// `rangeText` is the summary's range as the user reads it.
    void setSummary(DistanceSummary summary, const QString& rangeText);

private:
    void paintField(QPainter& painter) override;

    DistanceSummary summary_;
    QString rangeText_;
};

}  // namespace maquette
