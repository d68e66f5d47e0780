#include "ui/render/viewport.h"

#include <QFrame>
#include <QKeyEvent>

#include "ui/render/gl_surface.h"

namespace maquette {
namespace {

constexpr float kRadiansPerPixel = 0.006f;
constexpr int kPickReachPx = 8;

/// The quarter turn of a photo's camera about its axis that best puts `up` at the top.
Mat3f uprightRotation(Mat3f rotation, Vec3f up) {
    constexpr float kClearGain = 0.3f;  // A photo that looks straight down stays as it is.
    Mat3f best = rotation;
    for (int turn = 1; turn < 4; ++turn) {
        rotation = {{rotation.rows[1], -rotation.rows[0], rotation.rows[2]}};
        if (dot(rotation.rows[1], up) < dot(best.rows[1], up) - kClearGain) best = rotation;
    }
    return best;
}

}  // namespace

void Viewport::setDisplayFrame(const DisplayFrame& frame) {
    if (frame == display_) return;
    display_ = frame;
    if (!photo_) camera_.lookAlong(camera_.forward(), display_.axis(2), display_.axis(1));
    layersChanged();
    update();
}

void Viewport::setCrop(const std::optional<QMatrix4x4>& cropFromWorld) {
    if (cropFromWorld && !cropFromWorld_) layersChanged();
    if (std::exchange(cropFromWorld_, cropFromWorld) != cropFromWorld) update();
}

void Viewport::setModelMotion(const QMatrix4x4& movedFromWorld) {
    if (std::exchange(movedFromWorld_, movedFromWorld) != movedFromWorld) update();
}

void Viewport::setOrthographic(bool isOrthographic) {
    if (std::exchange(isOrthographic_, isOrthographic) == isOrthographic) return;
    update();
    if (linked_) link(*linked_);
}

void Viewport::setCamera(const OrbitCamera& camera) {
    leavePhoto();
    camera_ = camera;
    cameraMoved();
}

void Viewport::link(Viewport& other) {
    linked_ = &other;
    other.linked_ = this;
    other.camera_ = camera_;
    other.isOrthographic_ = isOrthographic_;
    other.isFitted_ = false;
    other.update();
}

void Viewport::cameraMoved() {
    isFitted_ = false;
    hasChosenDirection_ = true;
    update();
    if (linked_) link(*linked_);
}

void Viewport::fit() {
    leavePhoto();
    isFitted_ = layersAreNew_ = true;
    followLayers();
    update();
}

void Viewport::lookFrom(AxisView view) {
    const Vec3f x = display_.axis(0), y = display_.axis(1), z = display_.axis(2);
    const Vec3f directions[] = {y, -y, x, -x, -z, z};
    leavePhoto();
    camera_.lookAlong(directions[int(view)], z, view == AxisView::Bottom ? -y : y);
    hasChosenDirection_ = true;
    fit();
}

void Viewport::lookThrough(const PhotoLayer& photo) {
    const Rigid3f& pose = photo.camera.cameraFromWorld;
    const Mat3f rotation = uprightRotation(pose.rotation, display_.axis(2));
    Vec2f half = photo.camera.tanHalfView();
    if (std::abs(dot(rotation.rows[0], pose.rotation.rows[0])) < 0.5f) std::swap(half.x, half.y);
    std::vector<float> depths;
    for (const Vec3f& point : sampleModel()) depths.push_back(norm(pose * point));
    std::sort(depths.begin(), depths.end());
    camera_.place(pose.centre(), rotation);
    camera_.tanHalfHeight = 1.03f * maxOf(half.y, half.x / aspect());
    if (!depths.empty()) camera_.focusDistance = depths[depths.size() / 2];
    photo_ = photo;
    cameraMoved();
    if (onPhotoChanged) onPhotoChanged();
}

void Viewport::leavePhoto() {
    if (!photo_) return;
    photo_.reset();
    camera_.lookAlong(camera_.forward(), display_.axis(2), -camera_.cameraFromWorld.rotation.rows[1]);
    cameraMoved();
    if (onPhotoChanged) onPhotoChanged();
}

void Viewport::setModelOpacity(float opacity) {
    if (photo_) photo_->modelOpacity = opacity;
    update();
}

std::optional<Vec3f> Viewport::pick(QPointF position) {
    if (surface() == nullptr || !surface()->hasDrawn()) return {};
    surface()->makeCurrent();
    const auto drawn = surface()->shading().nearestDrawn((position * devicePixelRatioF()).toPoint(),
                                                         int(kPickReachPx * devicePixelRatioF()));
    surface()->doneCurrent();
    if (!drawn) return {};
    // The depths belong to the last frame drawn, and the camera may have moved since.
    const Frame& frame = surface()->renderer().frame();
    if (frame.clipFromCamera(3, 3) != 0)
        return fromQt(frame.cameraFromWorld.inverted().map(frame.clipFromCamera.inverted().map(*drawn)));
    const float depth = frame.clipFromCamera(2, 3) / (drawn->z() - frame.clipFromCamera(2, 2));
    const QVector3D ray(drawn->x() / frame.clipFromCamera(0, 0), drawn->y() / frame.clipFromCamera(1, 1), 1);
    return fromQt(frame.cameraFromWorld.inverted().map(ray * depth));
}

std::optional<int> Viewport::pickCamera(QPointF position) const {
    std::optional<int> photo;
    double least = 3 * kPickReachPx;
    for (const Layer* entry : visibleLayers()) {
        const auto* glyphs = dynamic_cast<const CamerasLayer*>(entry);
        if (glyphs == nullptr || photo_) continue;
        for (const CameraGlyph& glyph : glyphs->cameras) {
            const std::optional<QPointF> at = project(glyph.cameraFromWorld.centre());
            if (!at || QLineF(*at, position).length() >= least) continue;
            least = QLineF(*at, position).length();
            photo = glyph.photo;
        }
    }
    return photo;
}

std::optional<QPointF> Viewport::project(Vec3f point) const {
    const Vec3f p = camera_.cameraFromWorld * point;
    const float depth = isOrthographic() ? camera_.focusDistance : p.z;
    if (depth <= 0) return {};
    return QRectF(rect()).center() + QPointF(p.x, p.y) * (height() / (2.0 * depth * camera_.tanHalfHeight));
}

Vec3f Viewport::unproject(QPointF position, float depth) const {
    const QPointF screen = (position - QRectF(rect()).center()) * (2.0 / height());
    const float scaledAt = isOrthographic() ? camera_.focusDistance : depth;
    return camera_.pointAt({float(screen.x()), float(screen.y())}, scaledAt) +
           camera_.forward() * (depth - scaledAt);
}

QMatrix4x4 Viewport::screenFromWorld() const {
    const float x = float(width()) / 2, y = float(height()) / 2, focal = y / camera_.tanHalfHeight;
    const float zoom = focal / camera_.focusDistance;
    return (isOrthographic() ? QMatrix4x4(zoom, 0, 0, x, 0, zoom, 0, y, 0, 0, 0, 1, 0, 0, 0, 1)
                             : QMatrix4x4(focal, 0, x, 0, 0, focal, y, 0, 0, 0, 1, 0, 0, 0, 0, 1)) *
           toQt(camera_.cameraFromWorld);
}

std::vector<Vec3f> Viewport::sample(bool solidOnly) const {
    std::vector<Vec3f> points;
    for (const Layer* entry : visibleLayers())
        if (entry->isSolid() || !solidOnly)
            for (const Vec3f& point : withoutStrays(entry->samplePositions(transfer())))
                points.push_back(fromQt(entry->worldFromModel.map(toQt(point))));
    return points;
}

/// From behind the photos, where they agree on a side, and a little from above and from the left.
Vec3f Viewport::pleasingDirection() const {
    const Vec3f up = display_.axis(2);
    Vec3f side = display_.axis(1) * 0.2f;
    float steepness = 0;
    for (const QString& name : layerNames())
        if (const auto* glyphs = dynamic_cast<const CamerasLayer*>(layer(name)))
            for (const CameraGlyph& glyph : glyphs->cameras) {
                const Vec3f forward = glyph.cameraFromWorld.rotation.rows[2] / float(glyphs->cameras.size());
                side += forward - up * dot(forward, up);
                steepness -= dot(forward, up);
            }
    side = normalized(side);
    return side + cross(side, up) * 0.35f - up * (0.35f + 0.5f * maxOf(steepness, 0.0f));
}

void Viewport::layersChanged() {
    layersAreNew_ = true;
}

void Viewport::followLayers() {
    if (!std::exchange(layersAreNew_, false)) return;
    std::vector<Vec3f> points = sample(false);
    placeGrid(points);
    if (!isFitted_) return;
    for (int bits = 0; bits < 8 && cropFromWorld_; ++bits) {
        const auto side = [bits](int bit) { return (bits & bit) != 0 ? 0.85f : -0.85f; };
        points.push_back(fromQt(cropFromWorld_->inverted().map(QVector3D(side(1), side(2), side(4)))));
    }
    if (!hasChosenDirection_) camera_.lookAlong(pleasingDirection(), display_.axis(2), display_.axis(1));
    // A crop box must stay clear of the card above it, or its handles could not be reached.
    float covered = 0;
    for (const QFrame* card : findChildren<QFrame*>(Qt::FindDirectChildrenOnly))
        if (cropFromWorld_ && card->isVisible() && card->geometry().bottom() < height() / 2)
            covered = maxOf(covered, float(card->geometry().bottom()) / float(height()));
    camera_.frame(points, aspect() / (1 - covered));
    const float retreat = camera_.focusDistance * covered / (1 - covered);
    camera_.cameraFromWorld.translation.z += retreat;
    camera_.focusDistance += retreat;
    camera_.pan({0, covered}, camera_.focusDistance);
    if (linked_) link(*linked_);
}

Frame Viewport::currentFrame() const {
    Frame frame = emptyFrame();
    const float focal = 1 / camera_.tanHalfHeight, near = camera_.nearDistance();
    // The far plane lies at infinity.
    frame.clipFromCamera = {focal / aspect(), 0, 0, 0, 0, -focal, 0, 0, 0, 0, 1, -2 * near, 0, 0, 1, 0};
    if (isOrthographic()) {
        // It also draws what lies behind the camera, and leaves room for strays that the grid ignores.
        constexpr float kRoom = 4;
        const float zoom = focal / camera_.focusDistance;
        const float reach = kRoom * (grid_.radius / display_.scale() + camera_.focusDistance +
                                     std::abs((camera_.cameraFromWorld * display_.toWorld(grid_.centre)).z));
        frame.clipFromCamera = {zoom / aspect(), 0, 0, 0, 0, -zoom, 0, 0, 0, 0, 1 / reach, 0, 0, 0, 0, 1};
    }
    frame.cameraFromWorld = toQt(camera_.cameraFromWorld);
    frame.displayFromWorld = display_.displayFromWorld;
    if (cropFromWorld_) frame.cropFromWorld = *cropFromWorld_;
    return frame;
}

void Viewport::drawFrame(Renderer& renderer) {
    followLayers();
    Frame moved = currentFrame();
    moved.cameraFromWorld *= movedFromWorld_;
    renderer.beginFrame(moved);
    surface()->shading().begin();
    const std::vector<const Layer*> layers = visibleLayers();
    bool hasMesh = false;
    for (const Layer* entry : layers) {
        if (entry->isSolid()) entry->draw(renderer);
        hasMesh |= dynamic_cast<const MeshLayer*>(entry) != nullptr;
    }
    renderer.beginFrame(currentFrame());
    renderer.glEnable(GL_DEPTH_TEST);
    // Points have no surface to light, so their steps in depth must show more.
    constexpr float kMeshRelief = 4, kPointsRelief = 14;
    const float relief = hasMesh ? kMeshRelief : kPointsRelief;
    surface()->shading().compose(surface()->defaultFramebufferObject(),
                                 isLayerVisible(kDepthShading) ? relief : 0);
    renderer.glEnable(GL_BLEND);
    renderer.glDepthMask(GL_FALSE);
    if (photo_) {
        photo_->draw(renderer);
    } else {
        if (isLayerVisible(kGrid) && grid_.radius > 0) drawGrid(renderer);
        for (const Layer* entry : layers) {
            // Cameras that the view makes no room for would cross it as huge lines when they come near.
            constexpr float kFadeShare = 0.7f;
            const auto* glyphs = dynamic_cast<const CamerasLayer*>(entry);
            renderer.setFadeDistance(glyphs != nullptr && !glyphs->isFitted && !isOrthographic()
                                         ? kFadeShare * camera_.focusDistance
                                         : 0);
            if (!entry->isSolid()) entry->draw(renderer);
        }
        renderer.setFadeDistance(0);
    }
    renderer.glDepthMask(GL_TRUE);
}

void Viewport::beginDrag(QPointF position) {
    pivot_ = pick(position).value_or(camera_.pointAt({}, camera_.focusDistance));
    leavePhoto();
}

void Viewport::dragView(QPointF shift, const QMouseEvent& event) {
    const Vec2f pixels{float(shift.x()), float(shift.y())};
    const float depth = isOrthographic()
                            ? camera_.focusDistance
                            : maxOf((camera_.cameraFromWorld * pivot_).z, camera_.nearDistance());
    if (event.buttons() == Qt::LeftButton && !event.modifiers().testFlag(Qt::ShiftModifier))
        camera_.orbit(pivot_, pixels * kRadiansPerPixel, display_.axis(2));
    else
        camera_.pan(pixels * (2 / float(height())), depth);
    camera_.focusDistance = depth;
    cameraMoved();
}

void Viewport::zoomView(QPointF position, float factor) {
    if (photo_) {  // The camera must stay where the photo was taken, so it turns and narrows instead.
        const Vec3f before = normalized(camera_.cameraFromWorld * unproject(position, 1));
        camera_.tanHalfHeight = clampTo(camera_.tanHalfHeight / factor, 0.005f, 2.0f);
        const Vec3f after = normalized(camera_.cameraFromWorld * unproject(position, 1));
        camera_.cameraFromWorld =
            Rigid3f{rotationFromAxisAngle(cross(before, after)), {}} * camera_.cameraFromWorld;
    } else {
        const std::optional<Vec3f> point = isOrthographic() ? std::nullopt : pick(position);
        const float depth = point ? (camera_.cameraFromWorld * *point).z : 0;
        camera_.zoom(unproject(position, depth > 0 ? depth : camera_.focusDistance), factor);
    }
    cameraMoved();
}

void Viewport::keyPressEvent(QKeyEvent* event) {
    const bool isOpposite = event->modifiers().testFlag(Qt::ControlModifier);
    const auto turn = [this](Vec2f direction) {
        leavePhoto();
        camera_.orbit(camera_.pointAt({}, camera_.focusDistance), direction * radians(15.0f),
                      display_.axis(2));
        cameraMoved();
    };
    switch (event->key()) {
    case Qt::Key_1: return lookFrom(isOpposite ? AxisView::Back : AxisView::Front);
    case Qt::Key_3: return lookFrom(isOpposite ? AxisView::Left : AxisView::Right);
    case Qt::Key_7: return lookFrom(isOpposite ? AxisView::Bottom : AxisView::Top);
    case Qt::Key_4: return turn({1, 0});
    case Qt::Key_6: return turn({-1, 0});
    case Qt::Key_8: return turn({0, 1});
    case Qt::Key_2: return turn({0, -1});
    default: Canvas::keyPressEvent(event);
    }
}

}  // namespace maquette
