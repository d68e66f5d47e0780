#pragma once

#include <array>

#include "core/sfm/sfm.h"

namespace maquette {

/// What may be otherwise than the photos' tags say.
enum class Remedy { Fisheye, Cropped, Zoomed, EachCropped, Unfolded, Rolling };
/// The simplest first. The last starts from the best of the others.
inline constexpr std::array kRemedies{Remedy::Fisheye,     Remedy::Cropped,  Remedy::Zoomed,
                                      Remedy::EachCropped, Remedy::Unfolded, Remedy::Rolling};

/// What to solve under that assumption. `model` is the solution without it.
[[nodiscard]] SfmInput withRemedy(SfmInput input, Remedy remedy, const SparseModel& model);

}  // namespace maquette
