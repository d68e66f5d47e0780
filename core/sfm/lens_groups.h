#pragma once

#include "core/base/lens.h"
#include "core/base/photo_info.h"
#include "core/base/setting.h"

namespace maquette {

enum class CameraModel { Auto, Pinhole, Fisheye, Spherical };
enum class LensSharing { Auto, One, PerPhoto };

struct CameraOptions {
    std::vector<double> intrinsics;
    LensSharing sharing = LensSharing::Auto;
    std::string lensFile;
    std::vector<Setting> settings();
};

/// What else is known about the photos.
struct CameraHints {
    std::vector<std::string> names;  ///< With their folders; or none.
    CameraModel model = CameraModel::Auto;
    std::optional<Lensd> calibration;  ///< What `lensFile` holds.
};

enum class LensSource { Guess, Exif, User, Calibration };

/// What is known about the cameras before anything is solved.
struct CameraPriors {
    std::vector<int> lensOfPhoto;     ///< Photos of one camera, size and zoom share a lens.
    std::vector<Lensd> lenses;        ///< Pinholes or spheres, unless calibrated.
    std::vector<LensSource> sources;  ///< For each lens.
};

/// Numbers each photo's camera, by its size, its tags and its folder. `names` may be empty.
[[nodiscard]] std::vector<int> camerasOf(const std::vector<PhotoInfo>& infos,
                                         const std::vector<std::string>& names);

[[nodiscard]] CameraPriors cameraPriors(const std::vector<PhotoInfo>& infos, const CameraOptions& options,
                                        const CameraHints& hints = {});

}  // namespace maquette
