#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/base/vec.h"

namespace maquette {

/// Where photos were taken, laid out as OpenDroneMap's geo.txt: a line with the coordinate system, and then
/// "photo x y [z [yaw pitch roll [accuracy vertical-accuracy]]]" for each.
struct PositionList {
    static constexpr std::size_t kMostBytes = 32 << 20;

    struct Entry {
        int photo = 0;
        Vec3d position;  ///< The easting or the longitude first.
        bool hasHeight = false;
        double acrossM = 0, heightM = 0;  ///< 0 if it is not stated.
    };
    std::string system;
    std::vector<Entry> entries;  ///< In the order of the photos.
    std::vector<Warning> warnings;
};

/// A line that cannot be used is named in a warning `bad_positions`. Throws that Error, about `subject`, if
/// none can.
[[nodiscard]] PositionList parsePositionList(std::string_view bytes,
                                             const std::vector<std::string>& photoNames,
                                             const std::string& subject);

}  // namespace maquette
