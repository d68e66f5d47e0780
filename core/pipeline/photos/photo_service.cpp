#include "core/pipeline/photos/photo_service.h"

#include "core/base/halving.h"
#include "core/project/capture_levels.h"
#include "core/project/input_contents.h"

namespace maquette {

SentPixels::SentPixels(Backend& backend, std::shared_ptr<const Image<Rgba8>> pixels)
    : backend_(&backend), waiting_(std::move(pixels)) {
    constexpr std::size_t kRoomInPhotos = 128;  // Four times as many as are ever read ahead.
    if (backend.kind() == BackendKind::Cuda &&
        waiting_->pixels.size() * sizeof(Rgba8) * kRoomInPhotos < backend.bytesFree())
        arrived_ = take();
}

DeviceImage<Rgba8> SentPixels::take() {
    return waiting_ ? DeviceImage<Rgba8>(*backend_, *std::exchange(waiting_, nullptr)) : std::move(arrived_);
}

DecodedPhoto PhotoService::decoded(const Photo& photo, int minLongSide) {
    const std::string key = photo.input->hash + photo.role, name = photo.path.string();
    const auto halvingsOf = [&](const PhotoInfo& info) {
        return halvingsWithin({info.width, info.height}, minLongSide);
    };
    {
        const std::scoped_lock lock(mutex_);
        if (const auto kept = kept_.find(key);
            kept != kept_.end() && kept->second.halvings == halvingsOf(kept->second.photo.info))
            return kept->second.photo;
    }
    const std::string bytes = std::move(readInput(*photo.input)[photo.role]);
    DecodedPhoto fresh{parsePhotoInfo(bytes, name), std::make_shared<const Image<Rgba8>>(decodePhoto(
                                                        bytes, name, minLongSide, levelsOf(*photo.input)))};
    const auto bytesOf = [](const DecodedPhoto& one) { return one.pixels->pixels.size() * sizeof(Rgba8); };
    const std::scoped_lock lock(mutex_);
    if (const auto smaller = kept_.extract(key)) freeBytes_ += bytesOf(smaller.mapped().photo);
    if (bytesOf(fresh) <= freeBytes_) {
        freeBytes_ -= bytesOf(fresh);
        kept_[key] = {fresh, halvingsOf(fresh.info)};
    }
    return fresh;
}

DecodedPhoto PhotoService::load(const Photo& photo, int minLongSide) {
    DecodedPhoto result = decoded(photo, minLongSide > 0 ? maxOf(minLongSide, kLeastDecodedSide) : 0);
    const Image<Rgba8>& whole = *result.pixels;
    const int halvings = halvingsWithin({whole.width, whole.height}, minLongSide);
    if (halvings == 0 && !photo.isMasked()) return result;
    Image<Rgba8> image = halvings == 0 ? whole : halved(whole);
    for (int done = 1; done < halvings; ++done) image = halved(image);
    applyMask(photo, image);
    return {result.info, std::make_shared<const Image<Rgba8>>(std::move(image))};
}

}  // namespace maquette
