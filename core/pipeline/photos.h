#pragma once

#include "core/base/lens.h"
#include "core/base/setting.h"
#include "core/io/image_file.h"

namespace maquette {

/// A photo that takes part. Its place among these is the photo index that all results use.
struct Photo {
    std::string name;
    std::filesystem::path path;
    std::filesystem::path maskPath;  ///< Empty without a mask.
    std::string hash;                ///< Of the file and its mask.
};

/// As `readPhoto`, with an alpha of 0 where the photo's mask is dark.
[[nodiscard]] Image<Rgba8> loadPhoto(const Photo& photo, int minLongSide = 0);

enum class LensSharing { Auto, One, PerPhoto };

struct CameraOptions {
    std::vector<double> intrinsics;
    LensSharing sharing = LensSharing::Auto;
    std::vector<Setting> settings();
};

enum class LensSource { Guess, Exif, User };

/// What is known about the cameras before anything is solved.
struct CameraPriors {
    std::vector<PhotoInfo> infos;     ///< For each photo; of size 0 where it cannot be read.
    std::vector<int> lensOfPhoto;     ///< Photos of one camera, size and focal length share a lens.
    std::vector<Lensd> lenses;        ///< Pinholes.
    std::vector<LensSource> sources;  ///< For each lens.
};

[[nodiscard]] CameraPriors cameraPriors(const std::vector<Photo>& photos, const CameraOptions& options);
[[nodiscard]] CameraPriors cameraPriors(std::vector<PhotoInfo> infos, const CameraOptions& options);

}  // namespace maquette
