#pragma once

#include "core/pipeline/posed_photos.h"
#include "core/pipeline/stage.h"

namespace maquette {

/// The placed photos as texturing takes them: with their distortion, no larger than needed, and with the sky
/// masked. They are read ahead on all threads. Since they are asked for in order, twice, the first are kept
/// while there is room, and of the others only the latest batch.
class TexturePhotos {
public:
    TexturePhotos(const StageContext& context, const PosedPhotos& posed, int longestSide);

    /// By its place in `posed.placed()`.
    [[nodiscard]] std::shared_ptr<const DeviceImage<Rgba8>> get(int index);

private:
    void readFrom(std::size_t first);
    [[nodiscard]] DeviceImage<Rgba8> prepared(int photo, const Image<Rgba8>& decoded) const;

    const StageContext& context_;
    const PosedPhotos& posed_;
    std::vector<int> placed_;
    int longestSide_;
    std::size_t room_ = 1;  ///< In photos.
    std::vector<std::shared_ptr<const DeviceImage<Rgba8>>> loaded_;
};

}  // namespace maquette
