#include "ui/window/help.h"

#include <QMenu>
#include <QMessageBox>
#include <QRegularExpression>
#include <QScreen>
#include <QTextBrowser>
#include <QTextTable>

#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

/// Qt sets Markdown without room between its parts, and gives headings no anchors for links to end at.
void typeset(QTextDocument& page, const QColor& rules) {
    constexpr int kGap = 8, kCellPadding = 4;
    static const QRegularExpression notInAnchor("[^\\w -]");
    QTextCursor edit(&page);
    edit.beginEditBlock();
    for (QTextBlock block = page.begin(); block.isValid(); block = block.next()) {
        QTextCursor cursor(block);
        QTextBlockFormat format = block.blockFormat();
        if (cursor.currentTable() != nullptr) continue;
        const int gap = format.hasProperty(QTextFormat::BlockCodeFence) ? 0 : kGap;
        format.setTopMargin(format.headingLevel() > 1 ? 2 * gap : gap);
        format.setBottomMargin(gap);
        format.setNonBreakableLines(false);
        cursor.setBlockFormat(format);
        if (format.headingLevel() == 0) continue;
        QTextCharFormat anchor;
        anchor.setAnchor(true);
        anchor.setAnchorNames({block.text().toLower().remove(notInAnchor).replace(' ', '-')});
        cursor.movePosition(QTextCursor::NextCharacter, QTextCursor::KeepAnchor);
        cursor.mergeCharFormat(anchor);
    }
    for (QTextFrame* frame : page.rootFrame()->childFrames()) {
        auto* table = qobject_cast<QTextTable*>(frame);
        if (table == nullptr) continue;
        QTextTableFormat format = table->format();
        format.setBorderCollapse(true);
        format.setBorderBrush(rules);
        format.setCellPadding(kCellPadding);
        format.setTopMargin(kGap);
        table->setFormat(format);
    }
    edit.endEditBlock();
}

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
    QObject::connect(pages, &QTextBrowser::sourceChanged, pages, [pages](const QUrl& source) {
        typeset(*pages->document(), pages->palette().color(QPalette::Disabled, QPalette::Text));
        pages->scrollToAnchor(source.fragment());
    });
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
