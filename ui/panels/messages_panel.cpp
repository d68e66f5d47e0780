#include "ui/panels/messages_panel.h"

#include <QApplication>
#include <QClipboard>
#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTextCursor>
#include <QTextDocument>
#include <QTime>

#include "core/base/listing.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kTextRole = Qt::UserRole, kTimeRole = Qt::UserRole + 1, kSeverityRole = Qt::UserRole + 2;
constexpr int kIconSize = 15, kIndent = 24, kPadding = 3;

/// Wraps at the panel's width, within a long path too.
class MessageDelegate final : public QStyledItemDelegate {
public:
    explicit MessageDelegate(QListWidget& list) : QStyledItemDelegate(&list), list_(list) {}

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex& index) const override {
        return {list_.viewport()->width(), int(documentOf(index)->size().height()) + 2 * kPadding};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        list_.style()->drawPrimitive(QStyle::PE_PanelItemViewItem, &option, painter, &list_);
        painter->save();
        painter->translate(option.rect.topLeft() + QPoint(kPadding, kPadding));
        index.data(Qt::DecorationRole).value<QIcon>().paint(painter, 0, 0, kIconSize, kIconSize);
        painter->translate(kIndent - kPadding, 0);
        documentOf(index)->drawContents(painter);
        painter->restore();
    }

private:
    [[nodiscard]] std::unique_ptr<QTextDocument> documentOf(const QModelIndex& index) const {
        auto document = std::make_unique<QTextDocument>();
        document->setDefaultFont(list_.font());
        document->setDocumentMargin(0);
        document->setTextWidth(list_.viewport()->width() - kIndent - kPadding);
        QTextCursor cursor(document.get());
        QTextCharFormat format;
        format.setForeground(theme::kMuted);
        cursor.insertText(index.data(kTimeRole).toString() + "  ", format);
        format.setForeground(theme::kText);
        cursor.insertText(index.data().toString(), format);
        return document;
    }

    const QListWidget& list_;
};

/// Messages of one topic take each other's place.
QString topicOf(const QString& text) {
    for (const char* start : {"Usable:", "Verdict:", "Edits applied:"})
        if (text.startsWith(start)) return start;
    return text.section(" finished in ", 0, 0);
}

/// For the photos that a stage has left out without a warning that names them.
QStringList unusedIn(const Workspace& workspace) {
    std::string warnings;
    for (const Warning& warning : workspace.warnings()) warnings += warning.message + '\n';
    std::map<std::string, std::vector<std::string>> byReason;
    for (const InputStatus& input : workspace.inputs())
        if (!input.used && input.photo >= 0 && warnings.find(input.name) == std::string::npos)
            byReason[input.reason].push_back(input.name);
    constexpr std::size_t kMostReasons = 3;
    QStringList messages;
    std::vector<std::string> all;
    for (const auto& [reason, names] : byReason) {
        messages << toQt("Not used: " + someOf(names) + ". " + reason);
        all.insert(all.end(), names.begin(), names.end());
    }
    if (byReason.size() <= kMostReasons) return messages;
    return {toQt("Not used: " + someOf(all) + ". View › Photos and lenses says why.")};
}

/// A message about a file begins with its path, whose folders would fill the narrow panel.
QString withoutFolders(const QString& text) {
    const qsizetype end = text.startsWith('/') ? text.indexOf(": ") : -1;
    return end < 0 ? text : text.mid(text.lastIndexOf('/', end) + 1);
}

}  // namespace

MessagesPanel::MessagesPanel(Session& session) {
    setAccessibleName("Messages");
    setItemDelegate(new MessageDelegate(*this));
    setProperty("role", "messages");
    setWordWrap(true);
    setResizeMode(Adjust);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);  // So that it does not change the width as it comes.
    QScrollBar* bar = verticalScrollBar();
    bar->setEnabled(false);
    connect(bar, &QScrollBar::rangeChanged, bar, [bar](int, int last) { bar->setEnabled(last > 0); });
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setViewportMargins(6, 0, 2, 0);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    addAction("Copy", QKeySequence::Copy, this, [this] {
        if (currentItem() != nullptr)
            QApplication::clipboard()->setText(currentItem()->data(kTextRole).toString());
    })->setShortcutContext(Qt::WidgetShortcut);
    addAction("Clear", this, &QListWidget::clear);
    connect(&session, &Session::opened, this, &QListWidget::clear);
    connect(this, &QListWidget::itemClicked, this, [&session](const QListWidgetItem* item) {
        if (!session.workspace()) return;
        for (const Manifest::Test& test : session.workspace()->audit())
            if (toQt(test.message) == item->data(kTextRole)) emit session.inputsPointedOut(test.photos);
    });
    connect(&session, &Session::told, this, &MessagesPanel::add);
    connect(&session, &Session::opened, this, [this] { standing_.clear(); });
    connect(&session, &Session::workspaceChanged, this, [this, &session] { follow(*session.workspace()); });
    connect(&session, &Session::asked, this, [this] {
        dropIf([](const QListWidgetItem& item) { return item.data(kSeverityRole) == int(Severity::Error); });
    });
}

void MessagesPanel::add(Severity severity, const QString& text) {
    dropIf([&](const QListWidgetItem& item) {
        return topicOf(item.data(kTextRole).toString()) == topicOf(text);
    });
    const QIcon icons[] = {theme::icon("info", theme::kMuted), theme::icon("warning", theme::kWarning),
                           theme::icon("failed", theme::kBad)};
    auto* item = new QListWidgetItem(icons[int(severity)], withoutFolders(text));
    item->setData(kTextRole, text);
    item->setData(kTimeRole, QTime::currentTime().toString("HH:mm"));
    item->setData(kSeverityRole, int(severity));
    item->setToolTip(plainTip(text));
    addItem(item);
    scrollToItem(item, PositionAtTop);
}

void MessagesPanel::follow(const Workspace& workspace) {
    QStringList standing = unusedIn(workspace);
    for (const QString& text : standing)
        if (!standing_.contains(text)) add(Severity::Warning, text);
    for (const Warning& warning : workspace.warnings()) standing << toQt(warning.message);
    const bool hasVerdict = !workspace.audit().empty();
    dropIf([&](const QListWidgetItem& item) {
        const QString text = item.data(kTextRole).toString();
        return (standing_.contains(text) && !standing.contains(text)) ||
               (!hasVerdict && topicOf(text) == "Verdict:");
    });
    standing_ = standing;
}

void MessagesPanel::dropIf(const std::function<bool(const QListWidgetItem&)>& isOver) {
    for (int row = count() - 1; row >= 0; --row)
        if (isOver(*item(row))) delete takeItem(row);
}

ErrorBanner::ErrorBanner(Session& session, QWidget& page, QWidget& view) : QFrame(&page), view_(view) {
    setObjectName(kName);
    setAttribute(Qt::WA_NoMousePropagation);
    for (QWidget* watched : {&page, &view}) watched->installEventFilter(this);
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
        place();
        show();
    });
}

bool ErrorBanner::eventFilter(QObject*, QEvent* event) {
    if (!isHidden() && (event->type() == QEvent::Resize || event->type() == QEvent::Move)) place();
    return false;
}

void ErrorBanner::place() {
    constexpr int kMargin = 8;
    const QRect room = (view_.isVisible() ? QRect(view_.mapTo(parentWidget(), QPoint()), view_.size())
                                          : parentWidget()->rect())
                           .adjusted(kMargin, kMargin, -kMargin, -kMargin);
    ensurePolished();
    const int height = std::min(heightForWidth(room.width()), room.height());
    setGeometry(room.x(), view_.isVisible() ? room.bottom() + 1 - height : room.y(), room.width(), height);
    raise();
}

}  // namespace maquette
