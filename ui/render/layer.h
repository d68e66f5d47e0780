#pragma once

#include <QMatrix4x4>

#include "core/base/rigid.h"
#include "ui/render/array_ref.h"
#include "ui/render/color_scale.h"

namespace maquette {

class Renderer;
class Transfer;

/// The colours of a layer's elements: `values` through `scale` if given, else `colors`, else `color`.
/// An element with an alpha of 0 or a value that is not a number is left out.
struct Paint {
    QColor color{0xcf, 0xcb, 0xc4};  ///< Its alpha also applies to the other two.
    Attribute colors;                ///< Rgba8.
    Attribute values;                ///< float.
    ColorScale scale;
};

/// Something drawn on a canvas. It holds data and no OpenGL object, so it is cheap to make and to copy.
struct Layer {
    QMatrix4x4 worldFromModel;

    virtual ~Layer() = default;
    virtual void draw(Renderer& renderer) const = 0;
    /// Solid layers can be picked, and get depth shading. The others are blended over them.
    [[nodiscard]] virtual bool isSolid() const { return false; }
    [[nodiscard]] virtual const ColorScale* legend() const { return nullptr; }
    /// A fair sample of the positions that fitting the view should show, in the model's frame.
    [[nodiscard]] virtual std::vector<Vec3f> samplePositions(Transfer&) const { return {}; }
};

[[nodiscard]] inline QVector3D toQt(Vec3f v) {
    return {v.x, v.y, v.z};
}

[[nodiscard]] inline Vec3f fromQt(QVector3D v) {
    return {v.x(), v.y(), v.z()};
}

[[nodiscard]] inline Rgba8 rgbaOf(QColor color) {
    return {std::uint8_t(color.red()), std::uint8_t(color.green()), std::uint8_t(color.blue())};
}

[[nodiscard]] inline QMatrix4x4 toQt(const Rigid3f& aFromB) {
    QMatrix4x4 matrix;
    for (int row = 0; row < 3; ++row)
        matrix.setRow(row, QVector4D(toQt(aFromB.rotation.rows[row]), aFromB.translation[row]));
    return matrix;
}

}  // namespace maquette
