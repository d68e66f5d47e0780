#include "ui/widgets.h"

#include <QActionGroup>
#include <QMenu>
#include <QPainter>
#include <QStyle>

#include "ui/theme.h"

namespace maquette {
namespace {

QWidget* layOut(QBoxLayout::Direction direction, QWidget* parent, std::initializer_list<QWidget*> items,
                int spacing, QMargins margins) {
    if (parent == nullptr) parent = new QWidget;
    auto* layout = new QBoxLayout(direction, parent);
    layout->setSpacing(spacing);
    layout->setContentsMargins(margins);
    for (QWidget* item : items) item != nullptr ? layout->addWidget(item) : layout->addStretch(1);
    return parent;
}

}  // namespace

QLabel* makeLabel(const QString& text, const char* role) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("role", role);
    return label;
}

QLabel* makeWrappedLabel(const QString& text, const char* role) {
    QLabel* label = makeLabel(text, role);
    label->setWordWrap(true);
    return label;
}

QToolButton* makeIconButton(const QString& icon, const QString& tip, std::function<void()> onClick) {
    auto* button = new QToolButton;
    button->setIcon(theme::icon(icon));
    button->setIconSize({18, 18});
    button->setToolTip(tip);
    button->setAccessibleName(tip);
    button->setFocusPolicy(Qt::TabFocus);
    if (onClick) QObject::connect(button, &QToolButton::clicked, button, std::move(onClick));
    return button;
}

QToolButton* makeMenuButton(const QString& icon, const QString& tip) {
    QToolButton* button = makeIconButton(icon, tip, {});
    button->setMenu(new QMenu(button));
    button->setPopupMode(QToolButton::InstantPopup);
    return button;
}

QPushButton* makeButton(const QString& text, std::function<void()> onClick, const char* role) {
    auto* button = new QPushButton(text);
    button->setProperty("role", role);
    button->setFocusPolicy(Qt::TabFocus);
    if (onClick) QObject::connect(button, &QPushButton::clicked, button, std::move(onClick));
    return button;
}

QPushButton* withKeys(QPushButton* button, const QList<QKeySequence>& keys) {
    button->addAction(button->text(), button, &QPushButton::click)->setShortcuts(keys);
    return button;
}

QFrame* makeFrame(const char* role) {
    auto* frame = new QFrame;
    frame->setProperty("role", role);
    return frame;
}

QLabel* makePicture(const QString& icon, QColor color, int size) {
    auto* label = new QLabel;
    label->setPixmap(theme::icon(icon, color).pixmap(QSize(size, size), label->devicePixelRatioF()));
    return label;
}

void makeCard(QFrame& frame) {
    frame.setProperty("role", "card");
    frame.setAttribute(Qt::WA_NoMousePropagation);
    frame.setCursor(Qt::ArrowCursor);
    frame.hide();
}

void paintHandle(QPainter& painter, QPointF position, QColor color) {
    painter.setPen(QPen(theme::kCanvas, 2));
    painter.setBrush(color);
    painter.drawEllipse(position, 5.5, 5.5);
}

void setFontSize(QPainter& painter, int pixels) {
    QFont font = painter.font();
    font.setPixelSize(pixels);
    painter.setFont(font);
}

void showShortcutsInTips(const QActionGroup& actions) {
    for (QAction* action : actions.actions())
        action->setToolTip(action->text() + " (" + action->shortcut().toString(QKeySequence::NativeText) +
                           ")");
}

QWidget* layRow(QWidget* parent, std::initializer_list<QWidget*> items, int spacing, QMargins margins) {
    return layOut(QBoxLayout::LeftToRight, parent, items, spacing, margins);
}

QWidget* layColumn(QWidget* parent, std::initializer_list<QWidget*> items, int spacing, QMargins margins) {
    return layOut(QBoxLayout::TopToBottom, parent, items, spacing, margins);
}

void keepPlaceWhenHidden(QWidget& widget) {
    QSizePolicy policy = widget.sizePolicy();
    policy.setRetainSizeWhenHidden(true);
    widget.setSizePolicy(policy);
}

void restyle(QWidget& widget, const char* property, const QVariant& value) {
    if (widget.property(property) == value) return;
    widget.setProperty(property, value);
    widget.style()->polish(&widget);
    widget.update();
}

}  // namespace maquette
