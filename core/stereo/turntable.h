#pragma once

#include "core/base/geometry.h"
#include "core/base/setting.h"
#include "core/base/sparse_model.h"

namespace maquette {

enum class Turntable { Auto, On, Off };

struct TurntableOptions {
    Turntable turntable = Turntable::Auto;
    std::vector<Setting> settings();
};

/// Whether the object turned before a still background. `backdropPhotos` counts the photos whose unmoving
/// matches with another contradict the moving ones. Lettering gives those too, but over a scene that fills
/// the frame.
[[nodiscard]] bool isTurntable(const SparseModel& model, int backdropPhotos);

/// What most photos have in view. The room does not turn with the object, so wherever a few photos agree on a
/// piece of it, that piece lies in the wrong place, and outside the view of the others.
[[nodiscard]] DeviceCloud withoutBackdrop(const SparseModel& model, const DeviceCloud& cloud);

}  // namespace maquette
