#pragma once

#include <array>

#include "core/sfm/sfm.h"

namespace maquette {

/// What may be otherwise than the photos' tags say.
enum class Remedy { Fisheye, Travelling, Cropped, Zoomed, EachCropped, Unfolded, Rolling };
/// The simplest first. Those of a rolling shutter start from the best solution so far.
inline constexpr std::array kRemedies{Remedy::Fisheye, Remedy::Travelling,  Remedy::Cropped,
                                      Remedy::Zoomed,  Remedy::EachCropped, Remedy::Unfolded,
                                      Remedy::Rolling};

/// The model with lenses that travel, if its photos lie on lines of flight.
[[nodiscard]] std::optional<SparseModel> travelling(const SparseModel& model, const SfmInput& input);

/// What to solve under that assumption. `model` is the solution without it.
[[nodiscard]] SfmInput withRemedy(SfmInput input, Remedy remedy, const SparseModel& model);

}  // namespace maquette
