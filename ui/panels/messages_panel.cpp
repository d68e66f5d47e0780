#include "ui/panels/messages_panel.h"

#include <QApplication>
#include <QClipboard>

#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {

MessagesPanel::MessagesPanel(Session& session) {
    setAccessibleName("Messages");
    setWordWrap(true);
    setTextElideMode(Qt::ElideNone);
    setResizeMode(Adjust);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setViewportMargins(6, 0, 2, 0);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    addAction("Copy", this, [this] {
        if (currentItem() != nullptr) QApplication::clipboard()->setText(currentItem()->text());
    });
    addAction("Clear", this, &QListWidget::clear);
    connect(&session, &Session::opened, this, &QListWidget::clear);
    connect(&session, &Session::told, this, [this](Severity severity, const QString& text) {
        const QIcon icons[] = {theme::icon("info", theme::kMuted), theme::icon("warning", theme::kWarning),
                               theme::icon("failed", theme::kBad)};
        addItem(new QListWidgetItem(icons[int(severity)], text));
        scrollToBottom();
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
