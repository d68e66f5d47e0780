#pragma once

#include <optional>

#include "core/pipeline/workspace.h"

// What is known about each photo and each lens, for the window's table and for "maquette photos".
namespace maquette {

enum class Fate { Waiting, Placed, NotUsed, Disabled };
/// "waiting", "placed", "not_used" or "disabled".
[[nodiscard]] const char* nameOf(Fate fate);

/// A figure is missing until its stage is done, and for a photo that did not get that far.
struct PhotoRow {
    std::string name;
    Fate fate = Fate::Waiting;
    std::string reason;
    int photo = -1;                 ///< Its index in `Workspace::photos()`, if it takes part.
    std::optional<int> matches;     ///< Verified ones, with all other photos together.
    std::optional<int> points;      ///< The tie points that it sees.
    std::optional<double> errorPx;  ///< Their mean reprojection error in this photo.
    std::optional<int> lens;        ///< Among the table's.
};

struct LensRow {
    Lensd lens;  ///< At rest, if its shutter rolls.
    Roster photos;
};

struct PhotoTable {
    std::vector<PhotoRow> photos;  ///< One for each of `Workspace::inputs()`.
    std::vector<LensRow> lenses;
};

[[nodiscard]] PhotoTable photoTableOf(const Workspace& workspace);

/// Adds a photo to the row with the same values, or to a new one. Returns that row's index.
int addToLens(std::vector<LensRow>& rows, const Lensd& lens, int photo);
/// "pinhole", "fisheye" or "spherical".
[[nodiscard]] const char* kindOfLens(const Lensd& lens);

/// Reads the photo, whether or not it is enabled. Negative if that fails, or if it is blank.
[[nodiscard]] float crispnessOfFile(const std::filesystem::path& path);
/// Each crispness as a share of the median; nothing for a negative one.
[[nodiscard]] std::vector<std::optional<double>> sharpnessAmong(const std::vector<float>& crispness);

}  // namespace maquette
