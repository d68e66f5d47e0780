#pragma once

#include "ui/render/layers.h"
#include "ui/session/photo_cache.h"

class QPainter;

// Layers for an `ImageCanvas`. They draw a snapshot's arrays as the solver laid them out.
namespace maquette {

/// Where the screen has no room for all of its marks, a fair share of them is drawn until the user zooms in.
struct MarksLayer : Layer {
    QSizeF imageSize;  ///< Of what they are spread over, in the model's units.

    /// How many marks fit, if each takes this many square pixels of the screen.
    [[nodiscard]] float roomFor(const Renderer& renderer, float areaPerMark) const;
};

/// A ring for each keypoint, with a spoke in its direction. Those without room are dots.
struct KeypointsLayer : MarksLayer {
    static constexpr float kRadiusPerScale = 2;

    ArrayRef keypoints;  ///< Keypoint.
    ColorScale scale;    ///< Of the ring's radius.

    void draw(Renderer& renderer) const override;
    const ColorScale* legend() const override { return &scale; }
};

/// A dot in both photos for each match of the chosen fates, and a line for some.
struct MatchesLayer : MarksLayer {
    ArrayRef positions, fates;  ///< Vec4f and MatchFate.
    QMatrix4x4 worldFromSecond;
    unsigned chosenFates = 0;  ///< A bit for each.
    int chosenCount = 0;
    QColor color;

    void draw(Renderer& renderer) const override;
};

/// For each of one photo's observations, a needle from the keypoint towards its point's projection.
struct ResidualsLayer : MarksLayer {
    ArrayRef observations, pixels, residuals;  ///< Vec2i, Vec2f and Vec2f.
    int photo = 0;
    int usualCount = 0;  ///< Roughly how many of them are the photo's.
    float magnification = 1;
    ColorScale scale;

    void draw(Renderer& renderer) const override;
    const ColorScale* legend() const override { return &scale; }
};

/// The photo in its own pixels.
[[nodiscard]] ImageLayer layerOf(const LoadedPhoto& photo);
/// The same, dimmed until marks stand out from it.
[[nodiscard]] ImageLayer backdropOf(const LoadedPhoto& photo);
/// Takes a photo's pixels to a place, upright.
[[nodiscard]] QTransform uprightIn(const LoadedPhoto& photo, const QRectF& place);

/// A line of text on a dark plate, whose top left corner is given. Returns the plate.
QRectF paintTag(QPainter& painter, QPointF corner, const QString& text, QColor color = {});

}  // namespace maquette
