#include "ui/window/help.h"

#include <QMenu>
#include <QMessageBox>
#include <QScreen>
#include <QTextBrowser>

#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

/// The manual is built in, and a picture in it is no wider than the page.
class Pages final : public QTextBrowser {
    QVariant loadResource(int type, const QUrl& name) override {
        constexpr int kPictureWidth = 720;
        QVariant bytes = QTextBrowser::loadResource(type, name);
        if (type != QTextDocument::ImageResource) return bytes;
        QImage picture = QImage::fromData(bytes.toByteArray());
        picture.setDevicePixelRatio(devicePixelRatioF());
        return picture.scaledToWidth(int(kPictureWidth * devicePixelRatioF()), Qt::SmoothTransformation);
    }
};

QTextBrowser& openPages(QWidget& window, const QString& title, QSize size, bool hasLinks) {
    auto* dialog = new QDialog(&window);
    auto* pages = new Pages;
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(title);
    pages->setAccessibleName(title);
    pages->setOpenExternalLinks(true);
    pages->setFrameShape(QFrame::NoFrame);
    pages->document()->setDocumentMargin(14);
    QPushButton* back = makeButton("Back", [pages] { pages->backward(); });
    back->setEnabled(false);
    back->setAutoDefault(false);
    QObject::connect(pages, &QTextBrowser::backwardAvailable, back, &QWidget::setEnabled);
    QWidget* foot = layRow(nullptr, {back, nullptr, makeButton("Close", [dialog] { dialog->close(); })}, 8,
                           {12, 0, 12, 10});
    back->setVisible(hasLinks);
    layColumn(dialog, {pages, foot}, 10);
    dialog->resize(size.boundedTo(window.screen()->availableSize() - QSize(40, 60)));
    hasLinks ? dialog->show() : dialog->open();
    return *pages;
}

void showVersion(QWidget& window) {
    auto* box = new QMessageBox(QMessageBox::NoIcon, "About Maquette", "Maquette " MAQUETTE_VERSION,
                                QMessageBox::Close, &window);
    box->setInformativeText(QString("A workbench for 3D reconstruction. It runs on Qt %1.").arg(qVersion()));
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}

}  // namespace

void fillHelpMenu(QMenu& menu, QWidget& window) {
    menu.addAction("&Manual", &window, [&window] {
        openPages(window, "Manual", {800, 760}, true).setSource(QUrl("qrc:/docs/index.md"));
    });
    menu.addAction("Mouse and &keys", Qt::Key_F1, &window, [&window] {
        openPages(window, "Mouse and keys", {680, 760}, false).setHtml(theme::resource("keys.html"));
    });
    menu.addAction("&About Maquette", &window, [&window] { showVersion(window); });
}

}  // namespace maquette
