#include "core/pipeline/photos/photo_service.h"

#include "core/base/halving.h"
#include "core/project/capture_levels.h"
#include "core/project/input_contents.h"

namespace maquette {
namespace {

int decodedSideFor(int minLongSide) {
    return minLongSide > 0 ? maxOf(minLongSide, PhotoService::kLeastDecodedSide) : 0;
}

std::size_t bytesOf(const DecodedPhoto& photo) {
    return photo.pixels ? photo.pixels->pixels.size() * sizeof(Rgba8) : 0;
}

}  // namespace

DeviceImage<Rgba8> SentPixels::take(Backend& backend) const {
    if (waiting) return {backend, *waiting};
    DeviceImage<Rgba8> image(backend, arrived->width, arrived->height);
    backend.copy(image.pixels.span().data, arrived->pixels.span().data, image.pixels.bytes());
    return image;
}

PhotoService::Kept* PhotoService::keptFor(const Photo& photo, int minLongSide) {
    const auto found = kept_.find(photo.input->hash + photo.role);
    if (found == kept_.end() || photo.isMasked()) return nullptr;
    Kept& kept = found->second;
    const Vec2i size{kept.photo.info.width, kept.photo.info.height};
    const bool fits = kept.halvings == halvingsWithin(size, minLongSide) &&
                      kept.halvings == halvingsWithin(size, decodedSideFor(minLongSide));
    return fits ? &kept : nullptr;
}

SentPixels PhotoService::send(Backend& backend, const Photo& photo, int minLongSide, DecodedPhoto loaded) {
    constexpr std::size_t kRoomInPhotos = 128;  // Four times as many as are ever read ahead.
    // Results and the stages' own work come first, and can fill a card up to this size.
    constexpr std::size_t kBusyCardBytes = std::size_t{16} << 30;
    {
        const std::scoped_lock lock(mutex_);
        const Kept* const kept = keptFor(photo, minLongSide);
        if (kept != nullptr && kept->onCard) return {.arrived = kept->onCard};
    }
    if (!loaded.pixels) loaded = load(photo, minLongSide);
    const std::size_t room = backend.kind() == BackendKind::Cuda ? backend.bytesFree() : 0;
    if (bytesOf(loaded) * kRoomInPhotos > room) return {loaded.pixels};
    const auto arrived = std::make_shared<const DeviceImage<Rgba8>>(backend, *loaded.pixels);
    const std::scoped_lock lock(mutex_);
    Kept* const kept = keptFor(photo, minLongSide);
    if (kept != nullptr && kept->photo.pixels == loaded.pixels &&
        kBusyCardBytes + 4 * (cardBytes_ + bytesOf(loaded)) < room + backend.bytesInUse()) {
        cardBytes_ += bytesOf(loaded);
        freeBytes_ += bytesOf(loaded);
        kept->photo.pixels.reset();
        kept->onCard = arrived;
    }
    return {.arrived = arrived};
}

DecodedPhoto PhotoService::decoded(const Photo& photo, int minLongSide) {
    const std::string key = photo.input->hash + photo.role, name = photo.path.string();
    const auto halvingsOf = [&](const PhotoInfo& info) {
        return halvingsWithin({info.width, info.height}, minLongSide);
    };
    Kept kept;
    {
        const std::scoped_lock lock(mutex_);
        if (const auto found = kept_.find(key);
            found != kept_.end() && found->second.halvings == halvingsOf(found->second.photo.info))
            kept = found->second;
    }
    if (kept.onCard) kept.photo.pixels = std::make_shared<const Image<Rgba8>>(kept.onCard->download());
    if (kept.photo.pixels) return kept.photo;
    const std::string bytes = std::move(readInput(*photo.input)[photo.role]);
    DecodedPhoto fresh{parsePhotoInfo(bytes, name), std::make_shared<const Image<Rgba8>>(decodePhoto(
                                                        bytes, name, minLongSide, levelsOf(*photo.input)))};
    const std::scoped_lock lock(mutex_);
    if (const auto smaller = kept_.extract(key)) freeBytes_ += bytesOf(smaller.mapped().photo);
    if (bytesOf(fresh) <= freeBytes_) {
        freeBytes_ -= bytesOf(fresh);
        kept_[key] = {fresh, halvingsOf(fresh.info)};
    }
    return fresh;
}

DecodedPhoto PhotoService::load(const Photo& photo, int minLongSide) {
    DecodedPhoto result = decoded(photo, decodedSideFor(minLongSide));
    const Image<Rgba8>& whole = *result.pixels;
    const int halvings = halvingsWithin({whole.width, whole.height}, minLongSide);
    if (halvings == 0 && !photo.isMasked()) return result;
    Image<Rgba8> image = halvings == 0 ? whole : halved(whole);
    for (int done = 1; done < halvings; ++done) image = halved(image);
    applyMask(photo, image);
    return {result.info, std::make_shared<const Image<Rgba8>>(std::move(image))};
}

}  // namespace maquette
