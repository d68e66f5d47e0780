#pragma once

#include <type_traits>

#include "core/base/color.h"
#include "core/base/image_view.h"
#include "core/base/lens.h"
#include "core/base/span.h"

// A hot kernel is written once for a type `Real`: a float in a CUDA thread and in the plain CPU code, and
// `Wide<float>`, eight floats in lanes, with AVX2. A test then gives a mask, and a branch becomes
//
//     if (anyLane(mask)) setWhere(mask, target, value);
//
// which for one lane compiles to the branch again. This file has all for one lane, and wide_cpu.h for eight.
namespace maquette {

template <class T>
struct Wide;

namespace detail {
template <class T, class Like>
struct AsWideAs {
    using Type = T;
};
template <class T, class U>
struct AsWideAs<T, Wide<U>> {
    using Type = Wide<T>;
};
}  // namespace detail

template <class Like>
using RealOf = typename detail::AsWideAs<float, Like>::Type;
template <class Like>
using IntOf = typename detail::AsWideAs<int, Like>::Type;
template <class Like>
using BitsOf = typename detail::AsWideAs<unsigned, Like>::Type;
template <class Like>
using MaskOf = typename detail::AsWideAs<bool, Like>::Type;

MAQUETTE_HD bool anyLane(bool mask) {
    return mask;
}
MAQUETTE_HD bool allLanes(bool mask) {
    return mask;
}
template <class T>
MAQUETTE_HD T where(bool mask, const T& chosen, const T& otherwise) {
    return mask ? chosen : otherwise;
}
template <class T>
MAQUETTE_HD void setWhere(bool mask, T& target, const std::type_identity_t<T>& value) {
    if (mask) target = value;
}

MAQUETTE_HD float squareRoot(float value) {
    return std::sqrt(value);
}
MAQUETTE_HD float magnitude(float value) {
    return std::abs(value);
}
MAQUETTE_HD float rounded(float value) {
    return std::rint(value);
}
MAQUETTE_HD float roundedDown(float value) {
    return std::floor(value);
}

MAQUETTE_HD float lowestLane(float value) {
    return value;
}
MAQUETTE_HD float highestLane(float value) {
    return value;
}
template <class Mask>
MAQUETTE_HD IntOf<Mask> oneWhere(Mask mask) {
    return where(mask, 1, 0);
}

/// In lanes a colour is its bits.
MAQUETTE_HD int alphaOf(Rgba8 color) {
    return color.a;
}
/// Rounds down. The channels must lie in a byte's range.
MAQUETTE_HD Rgba8 colorFrom(Vec3f channels, int alpha) {
    return {std::uint8_t(channels.x), std::uint8_t(channels.y), std::uint8_t(channels.z),
            std::uint8_t(alpha)};
}

/// With eight lanes, all of them read: those that are switched off need a valid index too.
template <class T>
MAQUETTE_HD std::remove_const_t<T> elementAt(T* elements, int index) {
    return elements[index];
}
template <class T>
MAQUETTE_HD Vec2<T> twoElementsAt(const T* elements, int index) {
    return {elements[index], elements[index + 1]};
}
template <class T, class Field>
MAQUETTE_HD Field fieldAt(const T* elements, int index, Field T::*field) {
    return elements[index].*field;
}
/// The pixel must lie in the image. With eight lanes, those that are switched off may point anywhere.
template <class T>
MAQUETTE_HD std::remove_const_t<T> pixelAt(const ImageView<T>& image, int x, int y) {
    return image(x, y);
}
template <class T>
MAQUETTE_HD std::remove_const_t<T> nearestPixel(const ImageView<T>& image, int x, int y) {
    return image.clamped(x, y);
}

/// As `Pinhole` has them.
template <class Int>
MAQUETTE_HD Vec3<RealOf<Int>> rayAt(const Pinhole& camera, Int x, Int y) {
    using Real = RealOf<Int>;
    return {(Real(x) + 0.5f - camera.cx) / camera.fx, (Real(y) + 0.5f - camera.cy) / camera.fy, 1};
}
template <class Real>
MAQUETTE_HD Vec2<Real> pixelFor(const Pinhole& camera, Vec3<Real> point) {
    const Real inverseZ = 1 / point.z;
    return {camera.fx * point.x * inverseZ + camera.cx, camera.fy * point.y * inverseZ + camera.cy};
}
template <class Real>
MAQUETTE_HD MaskOf<Real> isInFrame(const Pinhole& camera, Vec2<Real> pixel) {
    return pixel.x >= 0 && pixel.y >= 0 && pixel.x < float(camera.width) && pixel.y < float(camera.height);
}

MAQUETTE_HD Vec2f pixelFor(const Lensf& lens, Vec3f point) {
    return lens.project(point);
}
MAQUETTE_HD bool isFacing(const Lensf& lens, Vec3f point) {
    return lens.faces(point);
}

/// The element that a kernel works on.
struct OneElement {
    using Real = float;
    int first;

    MAQUETTE_HD int index() const { return first; }
    template <class T>
    MAQUETTE_HD std::remove_const_t<T> read(const T* elements) const {
        return elements[first];
    }
    template <class T>
    MAQUETTE_HD void write(T* elements, const std::type_identity_t<T>& value) const {
        elements[first] = value;
    }
    /// Gives `valueOf(index)`, for what is computed one lane at a time.
    template <class Function>
    MAQUETTE_HD auto collect(const Function& valueOf) const {
        return valueOf(first);
    }
};

/// The pixel that a kernel works on.
struct OnePixel {
    using Real = float;
    int x, y;

    MAQUETTE_HD int column() const { return x; }
    template <class T>
    MAQUETTE_HD bool isIn(const ImageView<T>& image, int dx = 0, int dy = 0) const {
        return image.contains(x + dx, y + dy);
    }
    /// Whether the image has all pixels up to `reach` away.
    template <class T>
    MAQUETTE_HD bool hasRoom(const ImageView<T>& image, int reach) const {
        return image.contains(x - reach, y - reach) && image.contains(x + reach, y + reach);
    }
    template <class T>
    MAQUETTE_HD std::remove_const_t<T> read(const ImageView<T>& image) const {
        return image(x, y);
    }
    /// Requires `hasRoom`, and pixels without gaps between them.
    template <class T>
    MAQUETTE_HD std::remove_const_t<T> readNear(const ImageView<T>& image, int dx, int dy) const {
        return (&image(x, y))[dy * image.rowPitch + dx];
    }
    /// Gives `T{}` outside the image.
    template <class T>
    MAQUETTE_HD std::remove_const_t<T> readBeside(const ImageView<T>& image, int dx, int dy) const {
        return image.contains(x + dx, y + dy) ? image(x + dx, y + dy) : std::remove_const_t<T>{};
    }
    template <class T>
    MAQUETTE_HD void write(const ImageView<T>& image, const std::type_identity_t<T>& value,
                           bool mask = true) const {
        if (mask) image(x, y) = value;
    }
    /// Calls `visit(x, value)` where the mask is set, for what is finished one lane at a time.
    template <class T, class Visit>
    MAQUETTE_HD void handOut(bool mask, const std::type_identity_t<T>& value, const Visit& visit) const {
        if (mask) visit(x, value);
    }
};

}  // namespace maquette
