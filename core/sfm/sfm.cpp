#include "core/sfm/sfm.h"

namespace maquette {

std::vector<double> SfmInput::timesS() const {
    std::vector<double> times;
    for (const SfmPhoto& photo : photos) {
        if (!photo.timeS) return {};
        times.push_back(*photo.timeS);
    }
    return times;
}

std::vector<Setting> SfmOptions::settings() {
    return {
        realSetting("cameras.max_error", maxErrorPx, 0.5, 50,
                    "How far a keypoint may lie from its point, in pixels of a photo up to 2000 wide."),
        realSetting("cameras.min_angle", minAngleDegrees, 0.1, 30,
                    "The least angle between two rays that fixes a point, in degrees."),
        integerSetting("cameras.min_inliers", minInliers, 6, 1000,
                       "How many matches must agree on a photo's place."),
        choiceSetting(
            "camera.model", cameraModel, {"auto", "pinhole", "fisheye", "spherical"},
            "The kind of lens; auto knows a sphere by its tag or its seam, and a fisheye by the residuals."),
        choiceSetting("cameras.lens", lensDetail, {"auto", "simple"},
                      "With auto, the principal point and finer distortion are refined where the photos "
                      "determine them; with simple, only the focal length and one radial term."),
    };
}

}  // namespace maquette
