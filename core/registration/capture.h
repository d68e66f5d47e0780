#pragma once

#include <map>

#include "core/align/scan.h"
#include "core/registration/ground.h"

namespace maquette::registration {

/// Level k is the grid whose cells are 2^(k/4) long, in the capture's unit. Any scale is then within 9 % of
/// the ratio of two levels, which the descriptors and the vote bear.
inline constexpr int kLevelsPerOctave = 4;

[[nodiscard]] inline float cellOfLevel(int level) {
    return std::exp2(float(level) / kLevelsPerOctave);
}

/// The nearest level.
[[nodiscard]] inline int levelOfCell(double cell) {
    return int(std::lround(kLevelsPerOctave * std::log2(cell)));
}

/// What one descriptor covers. Less surface than this has no shape to go by.
inline constexpr int kFewestCells = 150;

/// ICP starts on a grid of about a link's cell, and ends on one that is four times finer.
enum class Grid { Coarse, Fine };

/// A capture's cloud at any resolution; each is made when it is first asked for. Its frame has the cloud's
/// axes and unit, and the cloud's middle as its origin.
class Capture {
public:
    Vec3d middle;
    bool isMeasured = false;
    float radius = 0;     ///< The points' median distance from the middle.
    float footprint = 0;  ///< Their median footprint.
    int wholeLevel = 0;   ///< At which it fills as many cells as a scan does for the aligner.
    int ownLevel = 0;     ///< The same, with its ground thinned out.
    int finestLevel = 0;  ///< Below it, cells hold too few points to have a shape.

    Capture(Backend& backend, const DeviceCloud& cloud, bool measured);

    /// The rest requires this.
    [[nodiscard]] bool usable() const { return !points_.positions.empty(); }
    /// With positions in cells of the level. Flat places, which match any other, are left out.
    const align::Landmarks& landmarks(int level);
    /// The mean of the points in each cell of the grid.
    const align::Surface& surface(float cell, Grid kind);
    /// That surface's points and normals with the ground thinned out, to be a job's source. It has no tree.
    align::SurfaceView probes(float cell, Grid kind);
    /// The distance between the surface's points.
    [[nodiscard]] float spacingOn(float cell, Grid kind) const;

private:
    const align::Thinned& grid(int octave);

    Backend* backend_;
    align::ScanPoints points_;
    Ground ground_;
    float spacing_ = 0;  ///< Between neighbours among `points_`.
    std::map<int, align::Thinned> grids_;
    std::map<int, align::Surface> surfaces_, probes_;
    std::map<int, align::Landmarks> landmarks_;
};

}  // namespace maquette::registration
