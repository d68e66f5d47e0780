#pragma once

#include <array>

#include "core/measure/gauge.h"
#include "core/measure/section.h"

namespace maquette::measure {

enum class Kind { Point, Distance, Angle, Area, Volume, Section };
/// In the order of `Kind`.
inline constexpr std::array<const char*, 6> kKindNames{"point", "distance", "angle",
                                                       "area",  "volume",   "section"};
/// Throws the Error `usage`.
[[nodiscard]] Kind kindNamed(const std::string& name);

inline constexpr std::size_t kMostPoints = 1000;
/// Whether that many points define one. With none, an area or a volume is the whole model's.
[[nodiscard]] bool takes(Kind kind, std::size_t pointCount);
/// A sentence on the points that it takes.
[[nodiscard]] const char* pointsWanted(Kind kind);

struct Amount {
    std::string name;  ///< In snake_case.
    double value = 0;
    int power = 1;  ///< Of the unit of length; 0 for degrees.
};

struct Reading {
    Amount amount;
    double uncertainty = 0;  ///< Two standard deviations.
    std::vector<Amount> details;
    Vec3d coordinates;  ///< Of a point, with the gauge's origin.
    Section section;
    std::string text;  ///< The value, its uncertainty and its unit.
    std::string note;  ///< Sentences on what it rests on, such as that there is no scale.

    /// The details, in a line.
    [[nodiscard]] std::string detailText(bool isInMetres) const;
};

/// The points are in the gauge's frame. Throws `bad_measurement` if they define nothing, and `stale` if it
/// takes a mesh and there is none. `clicking` is the deviation that the screen left to points which were
/// clicked; with 0 they are taken to be exactly the spots that are meant.
[[nodiscard]] Reading read(const Gauge& gauge, Kind kind, const std::vector<Vec3d>& points,
                           double clicking = 0);

/// "m", "m2", "m3", "deg", or without a scale "model".
[[nodiscard]] const char* unitName(int power, bool isInMetres);

}  // namespace maquette::measure
