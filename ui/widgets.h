#pragma once

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QToolButton>
#include <functional>

class QActionGroup;

// Small widgets in the window's style. A role is one of those in resources/theme.qss.
namespace maquette {

/// It shows its text as it is, never as markup.
[[nodiscard]] QLabel* makeLabel(const QString& text, const char* role = "");
[[nodiscard]] QLabel* makeWrappedLabel(const QString& text, const char* role = "muted");
/// The tip is also its name, for screen readers and tests.
[[nodiscard]] QToolButton* makeIconButton(const QString& icon, const QString& tip,
                                          std::function<void()> onClick);
/// It opens a menu of its own, which is empty at first.
[[nodiscard]] QToolButton* makeMenuButton(const QString& icon, const QString& tip);
[[nodiscard]] QPushButton* makeButton(const QString& text, std::function<void()> onClick,
                                      const char* role = "");
/// Has the keys press the button too, wherever the focus is in the window.
QPushButton* withKeys(QPushButton* button, const QList<QKeySequence>& keys);
[[nodiscard]] QFrame* makeFrame(const char* role);
[[nodiscard]] QLabel* makePicture(const QString& icon, QColor color, int size);

/// Styles a frame to float over a canvas, and hides it until it is needed.
void makeCard(QFrame& frame);
/// A dot that marks a point on a canvas.
void paintHandle(QPainter& painter, QPointF position, QColor color);
void setFontSize(QPainter& painter, int pixels);
void showShortcutsInTips(const QActionGroup& actions);

/// These lay the items out in `parent`, or in a new widget if it is null. A null item stretches.
QWidget* layRow(QWidget* parent, std::initializer_list<QWidget*> items, int spacing = 6,
                QMargins margins = {});
QWidget* layColumn(QWidget* parent, std::initializer_list<QWidget*> items, int spacing = 6,
                   QMargins margins = {});

/// Keeps its neighbours still as it comes and goes.
void keepPlaceWhenHidden(QWidget& widget);
/// Changes a property that the style sheet looks at.
void restyle(QWidget& widget, const char* property, const QVariant& value);

}  // namespace maquette
