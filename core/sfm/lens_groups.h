#pragma once

#include "core/base/lens.h"
#include "core/base/photo_info.h"
#include "core/base/setting.h"

namespace maquette {

enum class LensSharing { Auto, One, PerPhoto };

struct CameraOptions {
    std::vector<double> intrinsics;
    LensSharing sharing = LensSharing::Auto;
    std::vector<Setting> settings();
};

enum class LensSource { Guess, Exif, User };

/// What is known about the cameras before anything is solved.
struct CameraPriors {
    std::vector<int> lensOfPhoto;     ///< Photos of one camera, size and focal length share a lens.
    std::vector<Lensd> lenses;        ///< Pinholes.
    std::vector<LensSource> sources;  ///< For each lens.
};

[[nodiscard]] CameraPriors cameraPriors(const std::vector<PhotoInfo>& infos, const CameraOptions& options);

}  // namespace maquette
