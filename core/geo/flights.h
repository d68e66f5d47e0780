#pragma once

#include <vector>

#include "core/base/error.h"
#include "core/geo/map_fit.h"

namespace maquette::geo {

/// A run of landmarks whose heights are measured from one zero.
struct Flight {
    std::size_t begin = 0, end = 0;
    double offsetM = 0;  ///< By how much its heights are too great, if those of the longest flight are right.
};

/// Splits the landmarks, which are in the order of taking, where their heights jump and the model's do not. A
/// barometer is set anew at each take-off, and a plain fit would tilt the model to follow it. Empty if the
/// heights are all of a piece.
[[nodiscard]] std::vector<Flight> findFlights(const std::vector<Landmark>& landmarks,
                                              const MapFitOptions& options);

/// About the flight from the one photo to the other.
[[nodiscard]] Warning flightWarning(const std::string& first, const std::string& last, double offsetM);

}  // namespace maquette::geo
