#pragma once

#include "core/base/geometry.h"
#include "core/base/setting.h"

namespace maquette {

class StageContext;

/// A figure of the stage "matches": the photos whose unmoving matches with another contradict the moving
/// ones.
inline constexpr const char* kBackdropFigure = "photos_with_backdrop";

enum class Turntable { Auto, On, Off };

struct TurntableOptions {
    Turntable turntable = Turntable::Auto;
    std::vector<Setting> settings();
};

/// Whether the object turned before a still background. If that is its own finding, it warns of it.
[[nodiscard]] bool isTurntable(StageContext& context);

/// What most photos have in view. The room does not turn with the object, so wherever a few photos agree on a
/// piece of it, that piece lies in the wrong place, and outside the view of the others.
[[nodiscard]] DeviceCloud withoutBackdrop(const StageContext& context, const DeviceCloud& cloud);

}  // namespace maquette
