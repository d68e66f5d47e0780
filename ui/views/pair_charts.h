#pragma once

#include <functional>
#include <optional>

#include "core/base/vec.h"
#include "ui/timeline/chart.h"

namespace maquette {

/// Which photos are linked, and by how many matches.
struct MatchGraph {
    QStringList names;
    std::vector<Vec3i> links;  ///< First photo, second photo and matches, with the first the lower.

    [[nodiscard]] int matchesOf(Vec2i pair) const;
    /// The photo that shares most with this one, or -1.
    [[nodiscard]] int bestPartnerOf(int photo) const;
};

/// A picture of the graph in which a click picks a pair.
class PairPicker : public Chart {
public:
    PairPicker(const QString& title, std::function<void(Vec2i pair)> onPicked);

    void setGraph(std::shared_ptr<const MatchGraph> graph);
    void setPair(Vec2i pair);

protected:
    [[nodiscard]] const MatchGraph& graph() const { return *graph_; }
    [[nodiscard]] Vec2i pair() const { return pair_; }
    [[nodiscard]] QColor colorOf(int matches) const;
    [[nodiscard]] int mostMatches() const { return mostMatches_; }
    virtual void graphChanged() {}
    [[nodiscard]] virtual std::optional<Vec2i> pairAt(QPointF position) const = 0;

    void mousePressEvent(QMouseEvent* event) override;
    bool event(QEvent* event) override;

private:
    std::function<void(Vec2i)> onPicked_;
    std::shared_ptr<const MatchGraph> graph_ = std::make_shared<MatchGraph>();
    Vec2i pair_{-1, -1};
    int mostMatches_ = 1;
};

/// A cell for each pair of photos.
class MatchMatrix final : public PairPicker {
public:
    explicit MatchMatrix(std::function<void(Vec2i)> onPicked)
        : PairPicker("Match matrix", std::move(onPicked)) {}
    [[nodiscard]] QRectF cellOf(int row, int column) const;

private:
    void graphChanged() override;
    std::optional<Vec2i> pairAt(QPointF position) const override;
    void paintField(QPainter& painter) override;

    QImage cells_;
};

/// A dot for each photo, drawn towards those that it shares matches with.
class ViewGraph final : public PairPicker {
public:
    explicit ViewGraph(std::function<void(Vec2i)> onPicked) : PairPicker("View graph", std::move(onPicked)) {}
    [[nodiscard]] QPointF placeOf(int photo) const;

private:
    void graphChanged() override;
    std::optional<Vec2i> pairAt(QPointF position) const override;
    void paintField(QPainter& painter) override;

    std::vector<Vec2f> places_;  ///< In the unit square.
};

/// How far features are from their nearest neighbours.
class DistanceHistogram final : public Chart {
public:
    DistanceHistogram() : Chart("Descriptor distances") {}
    /// For each distance in bits: how many matches have it, and how many of those are kept.
    void setCounts(std::vector<Vec2i> counts, QColor keptColor);

private:
    void paintField(QPainter& painter) override;

    std::vector<Vec2i> bins_;
    int bitsPerBin_ = 1;
    QColor keptColor_;
};

}  // namespace maquette
