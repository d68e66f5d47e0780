#include "ui/theme.h"

#include <QApplication>
#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPainterPath>
#include <QProxyStyle>
#include <QStyleOption>
#include <QTextStream>

#include "core/base/error.h"

namespace maquette::theme {
namespace {

constexpr double kIconGrid = 24;

struct Drawing {
    QPainterPath stroked, filled;
};

/// The head of resources/icons.txt describes the commands.
Drawing parseDrawing(QString commands) {
    QTextStream words(&commands);
    const auto point = [&words] {
        double x = 0, y = 0;
        words >> x >> y;
        return QPointF(x, y);
    };
    Drawing drawing;
    QPainterPath* path = &drawing.stroked;
    for (QString command; !(words >> command, command.isEmpty());) {
        if (command == "fill") {
            path = &drawing.filled;
        } else if (command == "Z") {
            path->closeSubpath();
        } else if (command == "M") {
            path->moveTo(point());
        } else if (command == "L") {
            path->lineTo(point());
        } else {
            const QPointF first = point(), second = point();
            if (command == "Q") path->quadTo(first, second);
            if (command == "O") path->addEllipse(first, second.x(), second.y());
            if (command == "R") path->addRoundedRect(QRectF(first, second), 1.5, 1.5);
        }
    }
    return drawing;
}

const Drawing& drawingNamed(const QString& name) {
    static const std::map<QString, Drawing> drawings = [] {
        std::map<QString, Drawing> parsed;
        for (const QString& line : QString(resource("icons.txt")).split('\n', Qt::SkipEmptyParts))
            if (!line.startsWith('#')) parsed[line.section(':', 0, 0)] = parseDrawing(line.section(':', 1));
        return parsed;
    }();
    require(drawings.contains(name), "every icon is in resources/icons.txt");
    return drawings.at(name);
}

class LineIcon final : public QIconEngine {
public:
    LineIcon(const Drawing& drawing, QColor color) : drawing_(drawing), color_(color) {}

    QIconEngine* clone() const override { return new LineIcon(drawing_, color_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
        const QColor color = mode == QIcon::Disabled ? kFaint : state == QIcon::On ? kAccent : color_;
        const double scale = std::min(rect.width(), rect.height()) / kIconGrid;
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->translate(QRectF(rect).center());
        painter->scale(scale, scale);
        painter->translate(-kIconGrid / 2, -kIconGrid / 2);
        painter->setPen(QPen(color, 1.7, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        painter->setBrush(Qt::NoBrush);
        painter->drawPath(drawing_.stroked);
        painter->setBrush(color);
        painter->drawPath(drawing_.filled);
        painter->restore();
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        if (size.isEmpty()) return {};  // A button that has been squeezed.
        QPixmap result(size);
        result.fill(Qt::transparent);
        QPainter painter(&result);
        paint(&painter, result.rect(), mode, state);
        return result;
    }

private:
    const Drawing& drawing_;
    QColor color_;
};

/// Fusion, less the bevels and pictures that a style sheet cannot reach without bitmaps.
class FlatStyle final : public QProxyStyle {
public:
    FlatStyle() : QProxyStyle("Fusion") {}

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* data) const override {
        if (hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_UnderlineShortcut ||
            hint == SH_EtchDisabledText || hint == SH_ComboBox_Popup)
            return 0;
        if (hint == SH_Slider_AbsoluteSetButtons) return Qt::LeftButton;
        return QProxyStyle::styleHint(hint, option, widget, data);
    }

    QIcon standardIcon(StandardPixmap which, const QStyleOption* option,
                       const QWidget* widget) const override {
        if (which == SP_TitleBarCloseButton || which == SP_DockWidgetCloseButton)
            return icon("close", kMuted);
        if (which == SP_ToolBarHorizontalExtensionButton) return icon("more");
        return QProxyStyle::standardIcon(which, option, widget);
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        if (element == PE_IndicatorCheckBox || element == PE_IndicatorItemViewItemCheck)
            drawCheckBox(*option, *painter);
        else if (element != PE_FrameFocusRect && element != PE_FrameTabBarBase)
            QProxyStyle::drawPrimitive(element, option, painter, widget);
    }

private:
    static void drawCheckBox(const QStyleOption& option, QPainter& painter) {
        const bool isOn = option.state.testFlag(State_On);
        const QColor color = option.state.testFlag(State_Enabled) ? kAccent : kFaint;
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(option.state.testFlag(State_HasFocus) ? kText : isOn ? color : kFaint);
        painter.setBrush(isOn ? color : kCanvas);
        painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3);
        if (isOn) icon("check", kCanvas).paint(&painter, option.rect);
        painter.restore();
    }
};

QPalette darkPalette() {
    QPalette palette(kRaised, kPanel);
    for (const auto role :
         {QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, kText);
        palette.setColor(QPalette::Disabled, role, kFaint);
    }
    palette.setColor(QPalette::Base, kCanvas);
    palette.setColor(QPalette::AlternateBase, kPanel);
    palette.setColor(QPalette::ToolTipBase, kRaised);
    palette.setColor(QPalette::PlaceholderText, kFaint);
    palette.setColor(QPalette::Highlight, kAccent);
    palette.setColor(QPalette::HighlightedText, kCanvas);
    palette.setColor(QPalette::Link, kAccent);
    return palette;
}

}  // namespace

void apply() {
    QApplication::setStyle(new FlatStyle);
    QApplication::setPalette(darkPalette());
    QApplication::setWindowIcon(icon("logo", kAccent));
    QString sheet = resource("theme.qss");
    const std::pair<const char*, QColor> colors[] = {
        {"@canvas", kCanvas}, {"@panel", kPanel},     {"@raised", kRaised}, {"@line", kLine},
        {"@text", kText},     {"@muted", kMuted},     {"@faint", kFaint},   {"@accent", kAccent},
        {"@good", kGood},     {"@warning", kWarning}, {"@bad", kBad}};
    for (const auto& [name, color] : colors) sheet.replace(name, color.name());
    qApp->setStyleSheet(sheet);
}

QIcon icon(const QString& name, QColor color) {
    return QIcon(new LineIcon(drawingNamed(name), color));
}

QByteArray resource(const QString& path) {
    QFile file(":/" + path);
    require(file.open(QIODevice::ReadOnly), "a resource is built in");
    return file.readAll();
}

}  // namespace maquette::theme
