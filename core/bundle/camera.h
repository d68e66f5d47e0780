#pragma once

#include "core/base/lens.h"
#include "core/base/rigid.h"
#include "core/base/sums.h"

/// Unrolls a loop over the slots on the CPU too, where that keeps the derivatives out of memory.
#ifdef __CUDACC__
#define MAQUETTE_UNROLL_SLOTS MAQUETTE_UNROLL
#else
#define MAQUETTE_UNROLL_SLOTS _Pragma("GCC unroll 14")
#endif

namespace maquette::bundle {

// A camera's unknowns have fixed slots: a turn about its centre (0 to 2) and a shift (3 to 5), both in its
// own frame, then fx, fy, cx, cy, k1, k2 and either p1, p2 or k3, k4. A lens that rolls has the z of its spin
// in place of fy, and its x and y in the last two. One that travels has only its readout, in place of fy.
inline constexpr int kShiftSlot = 3;
inline constexpr int kLensSlot = 6;
inline constexpr int kLensNumbers = 8;
inline constexpr int kSlots = kLensSlot + kLensNumbers;
inline constexpr unsigned kPoseSlots = (1U << kLensSlot) - 1;

template <class T>
using SlotValues = Sums<T, kSlots>;

/// The lens's number in slot `kLensSlot + index`.
template <class L>
MAQUETTE_HD auto& lensNumber(L& lens, int index) {
    const bool fisheye = lens.model == LensModel::Fisheye, spins = lens.rolls && !lens.travels;
    switch (index) {
    case 0: return lens.fx;
    case 1: return lens.travels ? lens.travel.readout : spins ? lens.spin.z : lens.fy;
    case 2: return lens.cx;
    case 3: return lens.cy;
    case 4: return lens.k1;
    case 5: return lens.k2;
    case 6: return spins ? lens.spin.x : fisheye ? lens.k3 : lens.p1;
    default: return spins ? lens.spin.y : fisheye ? lens.k4 : lens.p2;
    }
}

/// Every camera carries a copy of its lens. Copies of a shared lens take the same steps, so they stay equal.
template <class T>
struct Camera {
    Mat3<T> rotation;  ///< Camera from world.
    Vec3<T> centre;
    Lens<T> lens;
    T fyPerFx = 0;  ///< How fy follows a step in fx.
    unsigned freeSlots = 0;

    MAQUETTE_HD bool isFree(int slot) const { return (freeSlots >> slot & 1U) != 0; }
    MAQUETTE_HD Vec3<T> fromWorld(Vec3<T> point) const { return rotation * (point - centre); }
    template <class U>
    MAQUETTE_HD Camera<U> as() const {
        return {rotation.template as<U>(), centre.template as<U>(), lens.template as<U>(), U(fyPerFx),
                freeSlots};
    }
};

/// The camera after a step. Fixed slots must hold zero.
MAQUETTE_HD Camera<double> moved(Camera<double> camera, const SlotValues<double>& step) {
    camera.centre -= transposedTimes(camera.rotation, Vec3d{step[3], step[4], step[5]});
    camera.rotation = rotationFromAxisAngle(Vec3d{step[0], step[1], step[2]}) * camera.rotation;
    MAQUETTE_UNROLL
    for (int i = 0; i < kLensNumbers; ++i) lensNumber(camera.lens, i) += step[kLensSlot + i];
    camera.lens.fy += camera.fyPerFx * step[kLensSlot];
    return camera;
}

/// A matrix of two rows and three columns.
template <class T>
struct Rows2x3 {
    Vec3<T> x, y;

    MAQUETTE_HD Vec2<T> times(Vec3<T> v) const { return {dot(x, v), dot(y, v)}; }
    MAQUETTE_HD Vec3<T> transposedTimes(Vec2<T> v) const { return x * v.x + y * v.y; }
};

/// The derivatives of a projection. A kernel pays only for those that it reads.
template <class T>
struct Derivatives {
    Vec2<T> bySlot[kSlots];
    Rows2x3<T> byPoint;

    MAQUETTE_HD Vec2<T> times(const SlotValues<T>& step) const {
        Vec2<T> sum;
        MAQUETTE_UNROLL_SLOTS
        for (int slot = 0; slot < kSlots; ++slot) sum += bySlot[slot] * step[slot];
        return sum;
    }
};

/// `Lens::distort` and its derivatives.
template <class T>
struct Distortion {
    Vec2<T> value;
    T xx = 0, xy = 0, yy = 0;  ///< By the flattened point; the matrix is symmetric.
    Vec2<T> byCoefficient[4];
};

template <class T>
MAQUETTE_HD Distortion<T> distortionAt(const Lens<T>& lens, Vec2<T> p) {
    const T r2 = squaredNorm(p), xy = 2 * p.x * p.y;
    const T radial = 1 + r2 * (lens.k1 + r2 * (lens.k2 + r2 * (lens.k3 + r2 * lens.k4)));
    const T slope = 2 * lens.k1 + r2 * (4 * lens.k2 + r2 * (6 * lens.k3 + r2 * 8 * lens.k4));
    const Vec2<T> byP1{xy, r2 + 2 * p.y * p.y}, byP2{r2 + 2 * p.x * p.x, xy}, byK2 = p * (r2 * r2);
    const bool fisheye = lens.model == LensModel::Fisheye;
    return {p * radial + byP1 * lens.p1 + byP2 * lens.p2,
            radial + slope * p.x * p.x + 2 * lens.p1 * p.y + 6 * lens.p2 * p.x,
            slope * p.x * p.y + 2 * (lens.p1 * p.x + lens.p2 * p.y),
            radial + slope * p.y * p.y + 2 * lens.p2 * p.x + 6 * lens.p1 * p.y,
            {p * r2, byK2, fisheye ? byK2 * r2 : byP1, fisheye ? byK2 * (r2 * r2) : byP2}};
}

/// The derivatives of `Lens::flatten`, which took `v` to `flat`.
template <class T>
MAQUETTE_HD Rows2x3<T> flatteningAt(LensModel model, Vec3<T> v, Vec2<T> flat) {
    if (model < LensModel::Fisheye) {
        const T inverseZ = 1 / v.z;
        return {{inverseZ, 0, -flat.x * inverseZ}, {0, inverseZ, -flat.y * inverseZ}};
    }
    const T length2 = squaredNorm(v), least = T(1e-12) * length2;
    if (model == LensModel::Spherical) {
        const T level2 = maxOf(v.x * v.x + v.z * v.z, least);
        return {Vec3<T>{v.z, 0, -v.x} / level2,
                Vec3<T>{-v.x * v.y, level2, -v.z * v.y} / (length2 * std::sqrt(level2))};
    }
    const T r2 = v.x * v.x + v.y * v.y;
    const T ratio = r2 > least ? std::sqrt(squaredNorm(flat) / r2) : 1 / v.z;
    const T slope = (v.z / length2 - ratio) / maxOf(r2, least);
    return {{ratio + slope * v.x * v.x, slope * v.x * v.y, -v.x / length2},
            {slope * v.x * v.y, ratio + slope * v.y * v.y, -v.y / length2}};
}

/// The derivatives of `scale` times the pixel at which the camera sees a point of the world. They are taken
/// at a spin and a readout of zero; a real skew is a hundredth of a radian, and would change them by as
/// little.
template <class T>
MAQUETTE_HD Derivatives<T> differentiate(const Camera<T>& camera, Vec3<T> point, T scale) {
    const Lens<T>& lens = camera.lens;
    const Vec3<T> local = camera.fromWorld(point);
    const T fx = lens.fx * scale, fy = lens.fy * scale;
    const Vec2<T> p = lens.flatten(local);
    const Distortion<T> d = distortionAt(lens, p);
    const Rows2x3<T> flat = flatteningAt(lens.model, local, p);
    const Vec3<T> shiftX = flat.transposedTimes({d.xx * fx, d.xy * fx});
    const Vec3<T> shiftY = flat.transposedTimes({d.xy * fy, d.yy * fy});
    const Vec3<T> turnX = cross(local, shiftX), turnY = cross(local, shiftY);
    const Vec2<T>* k = d.byCoefficient;
    Derivatives<T> result{
        {{turnX.x, turnY.x},
         {turnX.y, turnY.y},
         {turnX.z, turnY.z},
         {shiftX.x, shiftY.x},
         {shiftX.y, shiftY.y},
         {shiftX.z, shiftY.z},
         {scale * d.value.x, scale * d.value.y * camera.fyPerFx},
         {0, scale * d.value.y},
         {scale, 0},
         {0, scale},
         {fx * k[0].x, fy * k[0].y},
         {fx * k[1].x, fy * k[1].y},
         {fx * k[2].x, fy * k[2].y},
         {fx * k[3].x, fy * k[3].y}},
        {transposedTimes(camera.rotation, shiftX), transposedTimes(camera.rotation, shiftY)}};
    if (lens.rolls) {
        const T time = lens.timeOf(lens.fy * d.value.y + lens.cy);
        if (lens.travels) {
            result.bySlot[kLensSlot + 1] = Rows2x3<T>{shiftX, shiftY}.times(lens.travel.velocity) * -time;
            return result;
        }
        result.bySlot[kLensSlot + 1] = result.bySlot[2] * time;
        result.bySlot[kSlots - 2] = result.bySlot[0] * time;
        result.bySlot[kSlots - 1] = result.bySlot[1] * time;
    }
    return result;
}

}  // namespace maquette::bundle
