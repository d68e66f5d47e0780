#pragma once

#include "core/base/keypoint.h"
#include "core/pipeline/timeline.h"
#include "ui/render/image_canvas.h"
#include "ui/session/photo_cache.h"

namespace maquette {

/// Every step of matching two photos.
struct PairTrace {
    std::array<std::shared_ptr<const Features>, 2> features;
    StageSteps steps;
};

/// Two photos side by side with the matches of one step. Under the mouse it shows a match's patches and
/// epipolar lines.
class PairCanvas : public ImageCanvas {
public:
    struct Side {
        std::shared_ptr<const LoadedPhoto> photo;
        QString name;
    };

    explicit PairCanvas(Transfer& transfer);

    /// Step -1 is the result. Without a trace, only the photos are shown.
    void showPair(const std::array<Side, 2>& sides, std::shared_ptr<const PairTrace> trace, int step);
    void clear();
    /// Where a pixel of the first or the second photo is in the widget.
    [[nodiscard]] QPointF placeOf(int side, Vec2f pixel) const;
    /// The feature of the first photo whose match is under the mouse, or -1.
    [[nodiscard]] int hovered() const { return hovered_; }
    /// What the tests up to the step on show say of that match. Requires one.
    [[nodiscard]] QString verdict() const;

protected:
    void leaveEvent(QEvent* event) override;

private:
    /// The shown step's arrays, read only once the mouse needs them.
    struct Details {
        std::vector<int> neighbours;
        std::vector<Vec2f> distances;
        std::vector<std::uint8_t> fates;
        std::vector<Mat3f> fundamental;
    };

    void arrange();
    [[nodiscard]] QColor keptColor() const;
    void setMatches(const QString& name, unsigned fates, int count, QColor color);
    [[nodiscard]] const Keypoint& keypointOf(int side, int match) const;
    void hover(QPointF position);
    void paintOver(QPainter& painter) const;
    void paintEpipolarLine(QPainter& painter, int side, Vec2f pixel) const;
    void paintPatches(QPainter& painter) const;

    std::array<Side, 2> sides_;
    std::array<QTransform, 2> worldFromPhoto_;
    std::shared_ptr<const PairTrace> trace_;
    std::shared_ptr<const Snapshot> snapshot_;
    std::optional<Details> details_;
    unsigned shownFates_ = 0;
    int step_ = -1;
    int keptCount_ = 0, droppedCount_ = 0, hovered_ = -1;
    std::optional<QPointF> mouse_;
};

}  // namespace maquette
