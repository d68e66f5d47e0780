#pragma once

#include <bit>
#include <functional>
#include <string>

#include "core/base/image.h"
#include "core/base/lens.h"
#include "core/base/rigid.h"

namespace maquette::tracking {

/// A depth camera, and the colour camera beside it.
struct Sensor {
    Pinhole depthCamera;
    /// Of any size: each colour image scales it to its own. Equal to `depthCamera` if colour is registered.
    Pinhole colorCamera;
    Vec3f colorFromDepth;  ///< A shift in metres; the two look the same way.
    float colorTrust = 1;  ///< Scales the weight of colour in tracking.
    float unitsPerMetre = 1000;
    float typicalDepthM = 1.5f;
    float maxDepthM = 6;
};

/// In a depth image, this means no depth, as 0 does.
inline constexpr std::uint16_t kNoDepth = 0xffff;

/// One frame, as its files hold it.
struct FrameImages {
    Image<std::uint16_t> depth;  ///< Of the depth camera's size.
    Image<Rgba8> color;          ///< May be empty.
    std::string problem;         ///< Why the frame cannot be used, in a sentence or two; empty if it can.
};

/// Solvers ask for frames in order, and now and then for an earlier one again. They keep none.
using FrameSource = std::function<std::shared_ptr<const FrameImages>(int frame)>;

/// One frame in the back end's memory, with its colour seen from the depth camera.
struct Frame {
    DeviceImage<float> depth;  ///< In metres; 0 where unknown.
    DeviceImage<Rgba8> color;  ///< May be empty; an alpha of 0 where unknown.
};

[[nodiscard]] Frame uploadFrame(Backend& backend, const Sensor& sensor, const FrameImages& images);

struct DepthToMetres {
    Span<const std::uint16_t> raw;
    float metresPerUnit, maxDepthM;
    Span<float> depth;

    MAQUETTE_HD void operator()(int i) const {
        const float metres = float(raw[i]) * metresPerUnit;
        depth[i] = raw[i] == kNoDepth || metres > maxDepthM ? 0 : metres;
    }
};

struct RegisterColor {
    Sensor sensor;
    ImageView<const float> depth;
    ImageView<const Rgba8> source;
    ImageView<Rgba8> target;

    /// With `share` 256ths of `b`. Two channels fit in each product.
    static MAQUETTE_HD Rgba8 mixed(Rgba8 a, Rgba8 b, int share) {
        constexpr std::uint32_t kEven = 0x00ff00ff, kHalves = 0x00800080;
        const auto first = std::bit_cast<std::uint32_t>(a), second = std::bit_cast<std::uint32_t>(b);
        const std::uint32_t even = (first & kEven) * (256 - share) + (second & kEven) * share + kHalves;
        const std::uint32_t odd =
            (first >> 8 & kEven) * (256 - share) + (second >> 8 & kEven) * share + kHalves;
        return std::bit_cast<Rgba8>((even >> 8 & kEven) | (odd & ~kEven));
    }

    MAQUETTE_HD void operator()(int x, int y) const {
        const float z = depth(x, y) > 0 ? depth(x, y) : sensor.typicalDepthM;
        const Vec2f at =
            sensor.colorCamera.project(sensor.depthCamera.ray(x, y) * z + sensor.colorFromDepth) -
            Vec2f{0.5f, 0.5f};
        if (!(at.x >= 0 && at.y >= 0 && at.x < float(source.width - 1) && at.y < float(source.height - 1))) {
            target(x, y) = {0, 0, 0, 0};
            return;
        }
        const int u = int(at.x), v = int(at.y), s = int(256 * (at.x - float(u))),
                  t = int(256 * (at.y - float(v)));
        target(x, y) = mixed(mixed(source(u, v), source(u + 1, v), s),
                             mixed(source(u, v + 1), source(u + 1, v + 1), s), t);
    }
};

}  // namespace maquette::tracking
