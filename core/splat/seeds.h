#pragma once

#include "core/base/geometry.h"
#include "core/splat/growth.h"
#include "core/splat/painter.h"

namespace maquette::splat {

/// The scene that training starts from: discs on the cloud, and a shell for what lies beyond it.
class Seeding {
public:
    /// Plants about `count` seeds. The cloud must have points. A subject that has turned gets a coarse shell.
    Seeding(const DeviceCloud& cloud, const std::vector<Vec3f>& cameraCentres, int count, bool hasTurned);

    [[nodiscard]] SplatSpans spans() const { return {splats_, colors_}; }
    [[nodiscard]] const SplatSky& shell() const { return shell_; }
    /// Call it for each photo, before `finish`. Returns the depth within which nothing real stands.
    [[nodiscard]] float survey(SplatPainter& painter, const SplatCamera& camera,
                               ImageView<const Rgba8> photo);
    /// There is no shell if the masks hide what surrounds the cloud.
    [[nodiscard]] Population finish() const;

private:
    [[nodiscard]] SplatList sky() const;

    Backend& backend_;
    Buffer<Splat> splats_;
    Buffer<SplatColor> colors_;
    SplatSky shell_;
    Buffer<Vec4f> skySums_;
    double openPixels_ = 0, openAndMaskedPixels_ = 0;
};

}  // namespace maquette::splat
