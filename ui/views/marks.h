#pragma once

#include "ui/render/layers.h"
#include "ui/session/photo_cache.h"

class QPainter;

// Layers for an `ImageCanvas`. They draw a snapshot's arrays as the solver laid them out.
namespace maquette {

/// A ring for each keypoint, with a spoke in its direction. Where there is no room for so many, the less
/// important ones are dots until the user zooms in.
struct KeypointsLayer : Layer {
    static constexpr float kRadiusPerScale = 2;

    ArrayRef keypoints;  ///< Keypoint.
    QSizeF imageSize;
    ColorScale scale;  ///< Of the ring's radius.

    void draw(Renderer& renderer) const override;
    const ColorScale* legend() const override { return &scale; }
};

/// A dot in both photos for each match of the chosen fates, and a line for some.
struct MatchesLayer : Layer {
    ArrayRef positions, fates;  ///< Vec4f and MatchFate.
    QMatrix4x4 worldFromSecond;
    unsigned chosenFates = 0;  ///< A bit for each.
    int matchesPerLine = 1;
    QColor color;

    void draw(Renderer& renderer) const override;
};

/// For each of one photo's observations, a needle from the keypoint towards its point's projection.
struct ResidualsLayer : Layer {
    ArrayRef observations, pixels, residuals;  ///< Vec2i, Vec2f and Vec2f.
    int photo = 0;
    float magnification = 1;
    ColorScale scale;

    void draw(Renderer& renderer) const override;
    const ColorScale* legend() const override { return &scale; }
};

/// The photo in its own pixels. Below full brightness, marks stand out from it.
[[nodiscard]] ImageLayer layerOf(const LoadedPhoto& photo, float brightness = 1);

/// A line of text on a dark plate, whose top left corner is given. Returns the plate.
QRectF paintTag(QPainter& painter, QPointF corner, const QString& text, QColor color = {});

}  // namespace maquette
