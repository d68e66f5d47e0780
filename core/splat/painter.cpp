#include "core/splat/painter.h"

#include "core/base/launch.h"

namespace maquette {
namespace {

/// With room to spare, so that a growing scene seldom needs new memory.
template <class T>
void makeRoom(Backend& backend, Buffer<T>& buffer, std::size_t count) {
    if (buffer.size() >= count) return;
    buffer = {};
    buffer = {backend, count + count / 4};
}

}  // namespace

splat::TileLists SplatPainter::lists() {
    return {tiles_, sprites_, visible_, counters_, starts_, keys_.span().subspan(0, keyCount_)};
}

void SplatPainter::draw(const SplatSpans& scene, const SplatCamera& camera, Vec3f background) {
    const int width = camera.pinhole.width, height = camera.pinhole.height;
    if (width != image_.width || height != image_.height) {
        tiles_ = {ceilDiv(width, splat::kTileSide), ceilDiv(height, splat::kTileSide)};
        counters_ = {backend_, std::size_t(lists().tileCount()) + 1};
        starts_ = {backend_, counters_.size() + 1};
        image_ = {backend_, width, height};
        depth_ = {backend_, width, height};
    }
    makeRoom(backend_, sprites_, scene.splats.size);
    makeRoom(backend_, visible_, scene.splats.size);
    counters_.fillBytes(0);
    keyCount_ = 0;
    forEach(backend_, scene.splats.count(), splat::ProjectSplats{scene, camera, lists()});
    runTuned(backend_, splat::ListSprites{lists()});
    runTuned(backend_, splat::StartTiles{lists()});

    const std::vector<Atomic64> totals = starts_.download(lists().tileCount(), 2);
    makeRoom(backend_, keys_, totals[0]);
    keyCount_ = totals[0];
    visibleCount_ = totals[1];
    if (keyCount_ > 0) {
        runTuned(backend_, splat::ListSprites{lists()});
        runTuned(backend_, splat::SortTiles{lists()});
    }
    runTuned(backend_, splat::BlendSprites{lists(), background, image_.view(), depth_.view()});
}

DeviceImage<Rgba8> SplatPainter::developed(const SplatExposure& exposure) const {
    DeviceImage<Rgba8> photo(backend_, image_.width, image_.height);
    forEachPixel(backend_, photo.width, photo.height, splat::DevelopSplats{image(), exposure, photo.view()});
    return photo;
}

void SplatPainter::takeBack(ImageView<const Vec4f> gradient, Span<splat::SpriteSums> sums) {
    runTuned(backend_, splat::UnblendSprites{lists(), image(), gradient, sums});
}

}  // namespace maquette
