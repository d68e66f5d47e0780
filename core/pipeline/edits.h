#pragma once

#include "core/pipeline/workspace.h"

// The edits that the window and the command line share. Each function checks its arguments and returns an
// edit for `Project::apply`; positions are in the model frame (frames.h). Run them inside `updateProject`.
namespace maquette {

/// "set": `values`.
[[nodiscard]] Edit settingsEdit(const Project& project, const SettingValues& values);

/// "disable", "enable" or "remove": `photos`.
[[nodiscard]] Edit photosEdit(const Project& project, const std::string& kind,
                              const std::vector<std::string>& names);

/// Adds the inputs that are new and applies an "add" edit that names them. Returns how many there were.
std::size_t addInputs(Project& project, std::vector<Input> found);

/// "mask": the photo and the hash of its mask, which this saves in the project. Dark pixels are ignored by
/// every stage. It has the photo's shape as the sensor stored it, at any size; an empty one clears the mask.
[[nodiscard]] Edit maskEdit(const Project& project, const std::string& name, const Image<std::uint8_t>& mask);
/// The same from an image file, which may also be upright, and may mask by its alpha.
[[nodiscard]] Edit maskEdit(const Project& project, const std::string& name,
                            const std::filesystem::path& file);

/// "crop": two opposite corners. It replaces earlier crops. The corners may be given in a frame that is
/// turned about z, anticlockwise seen from above.
[[nodiscard]] Edit cropEdit(const Workspace& workspace, Vec3d corner, Vec3d oppositeCorner,
                            double turnDegrees = 0);
/// "crop" with no numbers.
[[nodiscard]] Edit uncropEdit();

/// What a lasso on the screen encloses, at any depth. A position p is in front of the viewer if w > 0 and
/// then lands at (x/w, y/w), where (x, y, w) = `linear` · p + `offset`.
struct Lasso {
    Mat3d linear;
    Vec3d offset;
    std::vector<Vec2d> outline;
};
enum class EraseTarget { Points, Faces };
/// "erase_points" or "erase_faces": the 3×4 projection row by row, then the outline.
[[nodiscard]] Edit eraseEdit(const Workspace& workspace, EraseTarget target, const Lasso& lasso);

/// "ground": three points of the plane that becomes z = 0.
[[nodiscard]] Edit groundEdit(const Workspace& workspace, Vec3d a, Vec3d b, Vec3d c);
/// "scale": two points, and their distance in metres.
[[nodiscard]] Edit scaleEdit(const Workspace& workspace, Vec3d a, Vec3d b, double lengthM);

/// "tie": one point of the scene in two or more photos, in pixels as the sensor stored them.
[[nodiscard]] Edit tieEdit(const Project& project,
                           const std::vector<std::pair<std::string, Vec2d>>& sightings);

/// Saves the branch, replacing one of its name, and applies a "follow" edit to it.
void startBranch(Project& project, Branch branch);
/// "follow": the stage follows this branch, or none if the name is empty.
[[nodiscard]] Edit followEdit(const Project& project, const std::string& stage,
                              const std::string& branchName);

/// A few words for menus and listings.
[[nodiscard]] std::string describe(const Edit& edit);

}  // namespace maquette
