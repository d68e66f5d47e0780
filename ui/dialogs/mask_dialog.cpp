#include "ui/dialogs/mask_dialog.h"

#include <QFileDialog>
#include <QMouseEvent>
#include <QPainter>
#include <QSlider>

#include "core/pipeline/edits/mask.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kMaskLongSide = 1600;

Image<std::uint8_t> toImage(const QImage& grey) {
    Image<std::uint8_t> image(grey.width(), grey.height());
    for (int y = 0; y < grey.height(); ++y) std::copy_n(grey.constScanLine(y), grey.width(), &image(0, y));
    return image;
}

}  // namespace

MaskDialog::MaskDialog(Session& session, int photo, QWidget* parent)
    : QDialog(parent),
      session_(session),
      photo_(session.workspace()->photos()[photo]),
      canvas_(new ImageCanvas(session.transfer())),
      brushSize_(new QSlider(Qt::Horizontal)) {
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle("Mask of " + toQt(photo_.name));
    resize(960, 720);
    brushSize_->setRange(4, 160);
    brushSize_->setValue(48);
    brushSize_->setFixedWidth(120);
    brushSize_->setAccessibleName("Brush size");
    const auto invert = [this] {
        mask_.invertPixels();
        showMask();
    };
    const auto clear = [this] {
        mask_.fill(Qt::white);
        showMask();
    };
    QPushButton* saveButton = makeButton(
        "Save mask", [this] { save(); }, "primary");
    QWidget* controls = layRow(nullptr,
                               {makeLabel("Brush", "muted"), brushSize_, makeButton("Invert", invert),
                                makeButton("Clear", clear), makeButton("Import…", [this] { import(); }),
                                nullptr, makeButton("Cancel", [this] { reject(); }), saveButton},
                               8);
    layColumn(this,
              {makeLabel("Paint over what should be ignored. Hold Shift to restore; the right button pans.",
                         "muted"),
               canvas_, controls},
              10, {12, 10, 12, 12});
    saveButton->setDefault(true);
    canvas_->setPlaceholder("Loading…");
    canvas_->setTool(this);
    connect(&session, &Session::loaded, this, &MaskDialog::showPhoto);
    showPhoto();
}

void MaskDialog::showPhoto() {
    if (loaded_) return;
    loaded_ = session_.photos().photo(photo_);
    if (!loaded_) return;
    if (!loaded_->pixels) return canvas_->setPlaceholder(loaded_->error);
    const QImage image = loaded_->image(), opaque = image.convertToFormat(QImage::Format_Alpha8);
    mask_ = QImage(opaque.constBits(), opaque.width(), opaque.height(), opaque.bytesPerLine(),
                   QImage::Format_Grayscale8)
                .scaled(image.size().scaled(kMaskLongSide, kMaskLongSide, Qt::KeepAspectRatio))
                .copy();
    const auto* first = static_cast<const Rgba8*>(loaded_->pixels->data);
    std::vector<Rgba8> unmasked(first, first + loaded_->pixels->count());
    for (Rgba8& pixel : unmasked) pixel.a = 255;
    ImageLayer layer;
    layer.pixels = hostArray(std::move(unmasked), image.height());
    layer.area = loaded_->extent();
    canvas_->setWorld(layer.area, loaded_->upright());
    canvas_->setLayer("Photo", layer);
    showMask();
}

void MaskDialog::showMask() {
    if (mask_.isNull()) return;
    ImageLayer layer;
    layer.pixels = hostArray(toImage(mask_).pixels, mask_.height());
    layer.area = loaded_->extent();
    layer.content = ImageContent::Mask;
    canvas_->setLayer("Mask", layer);
}

bool MaskDialog::press(const QMouseEvent& event) {
    if (mask_.isNull()) return false;
    restores_ = event.modifiers().testFlag(Qt::ShiftModifier);
    cursor_ = event.position();
    drag(cursor_);
    return true;
}

void MaskDialog::drag(QPointF position) {
    const double scale = mask_.width() / loaded_->extent().width();
    QPainter painter(&mask_);
    painter.setTransform(canvas_->widgetFromWorld().inverted() * QTransform::fromScale(scale, scale));
    painter.setPen(QPen(restores_ ? Qt::white : Qt::black, brushSize_->value(), Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(std::exchange(cursor_, position), position);
    painter.drawPoint(position);
    painter.end();
    showMask();
}

void MaskDialog::paint(QPainter& painter) {
    for (const QPen& pen : {QPen(theme::kCanvas, 3), QPen(theme::kText, 1)}) {
        painter.setPen(pen);
        painter.drawEllipse(cursor_, brushSize_->value() / 2.0, brushSize_->value() / 2.0);
    }
}

void MaskDialog::import() {
    const QString file =
        QFileDialog::getOpenFileName(this, "Import a mask: dark or transparent parts are ignored",
                                     toQt(photo_.path.parent_path().string()));
    if (file.isEmpty()) return;
    session_.edit([name = photo_.name, path = toPath(file)](Project& project, const Workspace&) {
        project.apply(maskEdit(project, name, path));
    });
    accept();
}

void MaskDialog::save() {
    Image<std::uint8_t> mask = toImage(mask_);
    if (std::find(mask.pixels.begin(), mask.pixels.end(), 0) == mask.pixels.end()) mask = {};
    if (!mask_.isNull() && (!mask.pixels.empty() || !photo_.maskPath.empty()))
        session_.edit([name = photo_.name, mask](Project& project, const Workspace&) {
            project.apply(maskEdit(project, name, mask));
        });
    accept();
}

}  // namespace maquette
