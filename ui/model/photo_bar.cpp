#include "ui/model/photo_bar.h"

#include <QSlider>

#include "ui/text.h"
#include "ui/widgets.h"

namespace maquette {

PhotoBar::PhotoBar(Session& session, Viewport& viewport)
    : session_(session), viewport_(viewport), name_(makeLabel("")), opacity_(new QSlider(Qt::Horizontal)) {
    makeCard(*this);
    opacity_->setRange(0, 100);
    opacity_->setValue(60);
    opacity_->setFixedWidth(110);
    opacity_->setAccessibleName("Opacity of the model");
    layRow(this,
           {makeIconButton("left", "Previous photo", [this] { moveBy(-1); }), name_,
            makeIconButton("right", "Next photo", [this] { moveBy(1); }), makeLabel("Photo", "muted"),
            opacity_, makeLabel("Model", "muted"),
            makeIconButton("close", "Leave the photo", [this] { viewport_.leavePhoto(); })},
           6, {4, 3, 4, 3});
    connect(opacity_, &QSlider::valueChanged, this,
            [this](int percent) { viewport_.setModelOpacity(float(percent) / 100); });
    connect(&session, &Session::loaded, this, &PhotoBar::enterWanted);
    viewport.onPhotoChanged = [this] { setVisible(viewport_.photo().has_value()); };
}

void PhotoBar::lookThrough(int photo) {
    wanted_ = photo;
    session_.selectPhotos(photo);
    enterWanted();
}

void PhotoBar::enterWanted() {
    const auto cameras = session_.results().cameras();
    if (wanted_ < 0 || !cameras || cameras->glyphs.empty()) return;
    const auto glyph = std::find_if(cameras->glyphs.begin(), cameras->glyphs.end(),
                                    [this](const CameraGlyph& camera) { return camera.photo == wanted_; });
    if (glyph == cameras->glyphs.end()) {
        wanted_ = -1;
        return session_.tell(Severity::Warning,
                             "That photo is not placed, so there is nowhere to look from.");
    }
    const Photo photo = pictureOf(*cameras->workspace, cameras->workspace->photos()[wanted_].name);
    const auto loaded = session_.photos().photo(photo);
    if (!loaded) return;
    wanted_ = -1;
    if (!loaded->pixels) return session_.tell(Severity::Error, loaded->error);
    PhotoLayer layer;
    layer.pixels = loaded->pixels;
    layer.camera = *glyph;
    layer.modelOpacity = float(opacity_->value()) / 100;
    name_->setText(toQt(photo.name));
    viewport_.lookThrough(layer);
}

void PhotoBar::moveBy(int photos) {
    const auto cameras = session_.results().cameras();
    if (!cameras || !viewport_.photo()) return;
    const int count = int(cameras->glyphs.size());
    for (int index = 0; index < count; ++index)
        if (cameras->glyphs[index].photo == viewport_.photo()->camera.photo)
            return lookThrough(cameras->glyphs[(index + photos + count) % count].photo);
}

}  // namespace maquette
