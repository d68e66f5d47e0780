#include "ui/panels/messages_panel.h"

#include <QApplication>
#include <QClipboard>
#include <QStyledItemDelegate>

#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

class TopIconDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

private:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        option->decorationAlignment = option->displayAlignment = Qt::AlignTop | Qt::AlignLeft;
    }
};

/// A message about a file begins with its path, whose folders would fill the narrow panel.
QString withoutFolders(const QString& text) {
    const qsizetype end = text.startsWith('/') ? text.indexOf(": ") : -1;
    return end < 0 ? text : text.mid(text.lastIndexOf('/', end) + 1);
}

}  // namespace

MessagesPanel::MessagesPanel(Session& session) {
    setAccessibleName("Messages");
    setItemDelegate(new TopIconDelegate(this));
    setProperty("role", "messages");
    setIconSize({15, 15});
    setWordWrap(true);
    setTextElideMode(Qt::ElideNone);
    setResizeMode(Adjust);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setViewportMargins(6, 0, 2, 0);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    addAction("Copy", this, [this] {
        if (currentItem() != nullptr)
            QApplication::clipboard()->setText(currentItem()->data(Qt::UserRole).toString());
    });
    addAction("Clear", this, &QListWidget::clear);
    connect(&session, &Session::opened, this, &QListWidget::clear);
    connect(this, &QListWidget::itemClicked, this, [&session](const QListWidgetItem* item) {
        if (!session.workspace()) return;
        for (const Manifest::Test& test : session.workspace()->audit())
            if (toQt(test.message) == item->data(Qt::UserRole)) emit session.inputsPointedOut(test.photos);
    });
    connect(&session, &Session::told, this, [this](Severity severity, const QString& text) {
        const QIcon icons[] = {theme::icon("info", theme::kMuted), theme::icon("warning", theme::kWarning),
                               theme::icon("failed", theme::kBad)};
        auto* item = new QListWidgetItem(icons[int(severity)], withoutFolders(text), this);
        item->setData(Qt::UserRole, text);
        item->setToolTip(plainTip(text));
        scrollToItem(item, PositionAtTop);
    });
}

ErrorBanner::ErrorBanner(Session& session) {
    setProperty("role", "error");
    QLabel* message = makeWrappedLabel("", "");
    message->setTextInteractionFlags(Qt::TextSelectableByMouse);
    message->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    message->setAccessibleName("Error");
    layRow(this, {message, makeIconButton("close", "Dismiss", [this] { hide(); })}, 8, {12, 6, 6, 6});
    hide();
    connect(&session, &Session::opened, this, &QWidget::hide);
    connect(&session, &Session::asked, this, &QWidget::hide);
    connect(&session, &Session::told, this, [this, message](Severity severity, const QString& text) {
        if (severity != Severity::Error) return;
        message->setText(text);
        show();
    });
}

}  // namespace maquette
