#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/base/vec.h"

namespace maquette {

/// Control points in OpenDroneMap's layout: a line that names the coordinate system, and then for each mark
/// "x y z column row photo [name]".
struct ControlList {
    /// Far beyond any survey; each point that is read is compared with all before it.
    static constexpr std::size_t kMostPoints = 10'000;

    struct Mark {
        int photo = 0;
        Vec2d pixel;
    };
    struct Point {
        std::string name;
        Vec3d position;
        bool hasHeight = true;  ///< If not, the file says NaN and z is 0.
        std::vector<Mark> marks;
    };
    std::string system;
    std::vector<Point> points;
    std::vector<Warning> warnings;  ///< About the lines that were passed over.
};

/// Takes comments, a row of headings, tabs, commas or semicolons between the fields, decimal commas, quotes,
/// and the encodings of Windows. A photo is found among `photoNames` whatever its case, folder or extension.
/// `subject` names the file in the Error `bad_control`.
[[nodiscard]] ControlList parseControlList(std::string_view bytes, const std::vector<std::string>& photoNames,
                                           const std::string& subject);

}  // namespace maquette
