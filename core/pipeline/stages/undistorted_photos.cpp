#include "core/pipeline/stages/undistorted_photos.h"

#include "core/stereo/undistort.h"

namespace maquette {

std::vector<DeviceImage<Rgba8>> loadUndistorted(const Workspace& workspace, const SparseModel& model,
                                                std::span<const int> photos,
                                                const std::function<Pinhole(int)>& cameraOf) {
    std::vector<Pinhole> cameras;
    for (const int photo : photos) cameras.push_back(cameraOf(photo));
    std::vector<Image<Rgba8>> decoded(photos.size());
    parallelFor(photos.size(), [&](std::size_t i) {
        // Decoding at little more than the final size would blur twice.
        const int longSide = maxOf(cameras[i].width, cameras[i].height) * 3 / 2;
        decoded[i] = loadPhoto(workspace.photos()[photos[i]], longSide);
    });
    Backend& backend = workspace.store().backend();
    std::vector<DeviceImage<Rgba8>> images;
    for (std::size_t i = 0; i < photos.size(); ++i)
        images.push_back(undistort(backend, {backend, std::exchange(decoded[i], {})}, model.lensOf(photos[i]),
                                   cameras[i]));
    return images;
}

}  // namespace maquette
