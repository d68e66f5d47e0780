#pragma once

#include "core/io/control_list.h"
#include "core/pipeline/workspace.h"

// A project's control points as the user sees them. All of this reads files, and throws as `controlListOf`.
namespace maquette {

struct ControlTable {
    struct Row {
        ControlList::Point point;
        bool isCheck = false;
        bool isLeftOut = false;        ///< The fit found that it contradicts the others.
        std::optional<Vec3d> errorM;   ///< Once the model is fitted, if it is marked in two placed photos.
        std::optional<Vec3d> inWorld;  ///< Where its marks meet.

        /// "control", "check" or "left out".
        [[nodiscard]] const char* role() const {
            return isCheck ? "check" : isLeftOut ? "left out" : "control";
        }
    };
    std::string system;
    std::vector<Row> rows;

    /// The root mean square error of the check points, or of the control points in use.
    [[nodiscard]] std::optional<double> errorM(bool ofCheckPoints) const;
};
[[nodiscard]] ControlTable controlTableOf(const Workspace& workspace);

/// A file that ends in ".csv" gets the coordinates and errors, and one in ".txt" the marks.
void writeControlTable(const Workspace& workspace, const std::filesystem::path& path);

struct ControlSpot {
    enum class State { Marked, Proposed, Predicted, Unknown };
    int photo = 0;  ///< Among the workspace's.
    Vec2d pixel;
    State state = State::Unknown;
    std::optional<double> errorPx;  ///< Of a mark, once there are two.
};

struct ControlSpots {
    /// The photos that should show the point or, if nothing tells where it is, all that are placed. Empty
    /// until the cameras are solved.
    std::vector<ControlSpot> spots;
    bool isRough = false;  ///< They come from the survey, and may be metres off.
};
[[nodiscard]] ControlSpots spotsOfControl(const Workspace& workspace, const std::string& point);

}  // namespace maquette
