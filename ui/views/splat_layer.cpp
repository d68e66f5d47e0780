#include "ui/views/splat_layer.h"

#include "core/base/stopwatch.h"
#include "core/splat/painter.h"
#include "ui/render/renderer.h"

namespace maquette {
namespace {

using Shot = SplatPictures::Shot;
using Picture = SplatPictures::Picture;

Picture take(Backend& backend, SplatPainter& painter, const Shot& shot, bool isCoarse) {
    constexpr int kCoarseness = 3;
    constexpr Vec3f kCanvas{0.108f, 0.119f, 0.14f};
    const Stopwatch stopwatch;
    SplatCamera camera = shot.camera;
    if (isCoarse)
        camera.pinhole = camera.pinhole.resized(ceilDiv(camera.pinhole.width, kCoarseness),
                                                ceilDiv(camera.pinhole.height, kCoarseness));
    painter.draw(shot.splats.spans, camera, kCanvas);
    const auto colors = std::make_shared<const Buffer<Rgba8>>(painter.developed(shot.exposure).pixels);
    const auto depths = std::make_shared<const Buffer<float>>(painter.depth().pixels.clone());
    backend.synchronize();
    const int height = camera.pinhole.height;
    return {shot, arrayOf(colors, *colors, height), arrayOf(depths, *depths, height), isCoarse,
            stopwatch.seconds()};
}

Shot shotOf(const Frame& frame, const ShownSplats& splats) {
    const QMatrix4x4& clip = frame.clipFromCamera;
    Shot shot{splats};
    Rigid3f& pose = shot.camera.cameraFromWorld;
    for (int row = 0; row < 3; ++row) {
        pose.rotation.rows[row] = fromQt(frame.cameraFromWorld.row(row).toVector3D());
        pose.translation[row] = frame.cameraFromWorld(row, 3);
    }
    // A view without perspective is drawn with a long lens from far away.
    constexpr float kLongLens = 300;
    const bool isParallel = clip(3, 3) != 0;
    if (isParallel) shot.retreat = kLongLens * maxOf(-1 / clip(1, 1), splats.sky.radius / 16);
    pose.translation.z += shot.retreat;
    const Vec2f half = Vec2i{frame.sizePx.width(), frame.sizePx.height()}.as<float>() / 2;
    const float zoom = isParallel ? shot.retreat : 1;
    shot.camera.pinhole = {zoom * clip(0, 0) * half.x, -zoom * clip(1, 1) * half.y, half.x, half.y,
                           frame.sizePx.width(),       frame.sizePx.height()};
    // From outside the sky, its near side would hide the scene.
    shot.camera.nearest = maxOf(-clip(2, 3) / 2, (pose * splats.sky.centre).z - splats.sky.radius / 2);
    return shot;
}

}  // namespace

bool SplatPictures::Shot::operator==(const Shot& other) const {
    const auto partsOf = [](const Shot& shot) {
        const auto& [pinhole, pose, nearest] = shot.camera;
        return std::tuple{shot.splats.owner.get(), pinhole.fx,          pinhole.fy,
                          pinhole.width,           pinhole.height,      pose.rotation.rows[0],
                          pose.rotation.rows[1],   pose.translation,    nearest,
                          shot.exposure.gain,      shot.exposure.offset};
    };
    return partsOf(*this) == partsOf(other);
}

SplatPictures::SplatPictures(Backend& backend, std::function<void()> onPicture,
                             std::function<void(const ErrorInfo&)> onError)
    : backend_(backend),
      onPicture_(std::move(onPicture)),
      painter_(std::make_shared<SplatPainter>(backend)),
      worker_(1, [this, onError = std::move(onError)](const ErrorInfo& error) {
          if (!std::exchange(hasFailed_, true)) onError(error);
      }) {}

const Picture* SplatPictures::latest(const Shot& wanted) {
    constexpr double kSlowSeconds = 0.1;
    const bool isThere = picture_ && picture_->shot == wanted;
    if (!worker_.isBusy() && (!isThere || picture_->isCoarse)) {
        // While the scene alone changes, as in training, a coarse picture would only flicker.
        Shot sameScene = wanted;
        if (picture_) sameScene.splats = picture_->shot.splats;
        const bool isCoarse = picture_ && fineSeconds_ > kSlowSeconds && !(picture_->shot == sameScene);
        worker_.start([this, &backend = backend_, painter = painter_, wanted, isCoarse]() -> Reply {
            return [this, picture = take(backend, *painter, wanted, isCoarse)] {
                picture_ = picture;
                hasFailed_ = false;
                if (!picture.isCoarse) fineSeconds_ = picture.seconds;
                onPicture_();
            };
        });
    }
    return picture_ ? &*picture_ : nullptr;
}

const Picture* SplatPictures::exact(const Shot& wanted) try {
    if (SplatPainter painter(backend_); !picture_ || picture_->isCoarse || !(picture_->shot == wanted))
        picture_ = take(backend_, painter, wanted, false);
    return &*picture_;
} catch (const Error&) {
    return latest(wanted);  // That reports the failure; painting must go on.
}

void SplatLayer::draw(Renderer& renderer) const {
    Shot wanted = shotOf(renderer.frame(), splats);
    wanted.exposure = exposure();
    const Picture* const picture = renderer.isPaced() ? pictures->latest(wanted) : pictures->exact(wanted);
    if (picture == nullptr) return;
    QOpenGLShaderProgram& program = renderer.use("splats", renderer.frame().cameraFromWorld.inverted());
    program.setUniformValue("clipFromModel", renderer.frame().clipFromCamera);
    program.setUniformValue("retreat", picture->shot.retreat);
    const QVector3D centre = renderer.frame().cameraFromWorld.map(toQt(splats.sky.centre));
    program.setUniformValue("scene", QVector4D(centre, splats.sky.radius / 2));
    program.setUniformValue("depths", 1);
    renderer.bindTexture(1, picture->depths, false);
    renderer.bindTexture(0, picture->colors, true);
    renderer.drawSquare();
}

std::vector<Vec3f> SplatLayer::samplePositions(Transfer& transfer) const {
    std::vector<Vec3f> sample;
    for (const Splat& one : transfer.read<Splat>(shapes, Transfer::kSampleSize))
        if (!splats.sky.holds(one.position)) sample.push_back(one.position);
    return sample;
}

}  // namespace maquette
