#include "ui/timeline/plot.h"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "ui/text.h"
#include "ui/theme.h"

namespace maquette {
namespace {

constexpr int kMostStepsAroundCursor = 80;
constexpr double kLabelWidth = 44, kAxisHeight = 10;
constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

}  // namespace

bool Plot::Sample::operator==(const Sample& other) const {
    return isRejected == other.isRejected && step == other.step &&
           (value == other.value || (std::isnan(value) && std::isnan(other.value)));
}

Plot::Plot(PlotSpec spec) : Chart(spec.title), spec_(std::move(spec)) {}

Plot::Curve Plot::curveOf(const ShownSteps& steps) const {
    Curve curve;
    for (int position = 0; position < steps.count(); ++position) {
        const bool stands = spec_.axis == PlotAxis::Total && position > 0;
        const double value = steps[position].value(spec_.value, stands ? curve.back().value : kNoValue);
        curve.push_back({std::isfinite(levelOf(value)) ? value : kNoValue,
                         spec_.axis != PlotAxis::Total && steps[position].value("accepted", 1) == 0,
                         steps.all().exact ? steps.stepAt(position) : -1});
    }
    return curve;
}

void Plot::setSteps(const ShownSteps& steps, const ShownSteps* other, int cursor, bool areCutShort) {
    Curve curve = curveOf(steps), second = other != nullptr ? curveOf(*other) : Curve();
    if (!areCutShort) whole_ = curve;
    if (cursor < 0) curve = whole_;
    if (curve == curve_ && second == other_ && cursor == cursor_) return;
    curve_ = std::move(curve);
    other_ = std::move(second);
    cursor_ = cursor;
    chooseRanges();
    const auto reading = [this](const Curve& values) {
        int position = cursor_ < 0 ? int(values.size()) - 1 : cursor_;
        while (cursor_ < 0 && position > 0 && std::isnan(values[position].value)) --position;
        if (position < 0 || position >= int(values.size()) || std::isnan(values[position].value))
            return QString();
        return textOf(values[position].value);
    };
    setNote(other_.empty() ? reading(curve_) : reading(curve_) + "  |  " + reading(other_));
    update();
}

/// A value that comes in bouts, as the cost of many adjustments does, is shown for the bout at the cursor. In
/// a long one the window stays where it is while the cursor is inside it, so that scrubbing does not chase
/// it.
void Plot::chooseRanges() {
    const auto hasValue = [this](int position) {
        for (const Curve* curve : {&curve_, &other_})
            if (position >= 0 && position < int(curve->size()) && !std::isnan((*curve)[position].value))
                return true;
        return false;
    };
    int start = 0, end = int(std::max(curve_.size(), other_.size()));
    if (cursor_ >= 0) {
        for (start = cursor_; start > 0 && !hasValue(start);) --start;
        while (hasValue(start - 1)) --start;
        for (end = cursor_ + 1; hasValue(end - 1) && hasValue(end);) ++end;
    }
    const int length = cursor_ < 0 ? end : std::min(end - start, kMostStepsAroundCursor);
    if (cursor_ < first_ || cursor_ >= first_ + length) first_ = cursor_ - length / 2;
    first_ = std::clamp(first_, start, end - length);
    last_ = first_ + std::max(length - 1, 1);
    low_ = std::numeric_limits<double>::infinity();
    high_ = -low_;
    for (const Curve* curve : {&curve_, &other_})
        for (int position = first_; position <= last_ && position < int(curve->size()); ++position) {
            low_ = std::fmin(low_, (*curve)[position].value);
            high_ = std::fmax(high_, (*curve)[position].value);
        }
    if ((spec_.axis == PlotAxis::Total || spec_.axis == PlotAxis::Share) && low_ <= high_)
        low_ = std::min(low_, 0.0);
    if (spec_.axis == PlotAxis::Share && low_ <= high_) high_ = std::max(high_, 1.0);
}

double Plot::levelOf(double value) const {
    return spec_.axis == PlotAxis::Log ? std::log(value) : value;
}

QString Plot::textOf(double value) const {
    if (spec_.axis == PlotAxis::Share) return QString::number(100 * value, 'f', 0) + " %";
    if (std::abs(value) >= 1e9 || (value != 0 && std::abs(value) < 1e-3))
        return QString::number(value, 'e', 0).replace("e-0", "e-").replace("e+", "e");
    const int digits = spec_.axis == PlotAxis::Linear && std::abs(value) >= 1 ? 4 : 3;
    return std::abs(value) >= 1000 ? countText(value) : QString::number(value, 'g', digits);
}

QPointF Plot::placeOf(int position, double value) const {
    const QRectF area = field().adjusted(kLabelWidth, 3, -2, -kAxisHeight);
    const double span = levelOf(high_) - levelOf(low_);
    return {area.x() + area.width() * (position - first_) / (last_ - first_),
            area.bottom() - area.height() * (span > 0 ? (levelOf(value) - levelOf(low_)) / span : 0.5)};
}

QPointF Plot::placeOf(int position) const {
    return placeOf(position, curve_.at(position).value);
}

void Plot::paintField(QPainter& painter) {
    if (!(low_ <= high_)) {
        painter.setPen(theme::kFaint);
        return painter.drawText(field(), Qt::AlignCenter, cursor_ < 0 ? "Play to plot it" : "");
    }
    for (const double value : {low_, high_}) {
        const QLineF rule(placeOf(first_, value), placeOf(last_, value));
        painter.setPen(theme::kRaised);
        painter.drawLine(rule);
        painter.setPen(theme::kMuted);
        painter.drawText(QRectF(0, rule.y1() - 8, rule.x1() - 6, 16), Qt::AlignRight | Qt::AlignVCenter,
                         textOf(value));
    }
    paintStepAxis(painter);
    paintCurve(painter, other_, theme::kWarning);
    paintCurve(painter, curve_, theme::kAccent);
    if (cursor_ < 0 || cursor_ >= int(curve_.size())) return;
    const double x = placeOf(cursor_, low_).x();
    painter.setPen(theme::withAlpha(theme::kText, 0.6f));
    painter.drawLine(QLineF(x, field().top(), x, field().bottom() - kAxisHeight));
    painter.setBrush(theme::kText);
    if (!std::isnan(curve_[cursor_].value)) painter.drawEllipse(placeOf(cursor_), 2.5, 2.5);
}

std::array<QString, 2> Plot::axisEnds() const {
    const Curve& longer = other_.size() > curve_.size() ? other_ : curve_;
    if (first_ >= int(longer.size())) return {};
    if (longer[first_].step < 0) return {"earlier", "later"};
    return {QString("step %1").arg(longer[first_].step),
            last_ < int(longer.size()) ? QString::number(longer[last_].step) : QString()};
}

void Plot::paintStepAxis(QPainter& painter) const {
    const QRectF row = field().adjusted(kLabelWidth, field().height() - kAxisHeight + 2, -2, 6);
    const auto [first, last] = axisEnds();
    painter.setPen(theme::kMuted);
    if (painter.fontMetrics().horizontalAdvance(first + ' ' + last) > row.width()) return;
    painter.drawText(row, Qt::AlignVCenter, first);
    painter.drawText(row, Qt::AlignVCenter | Qt::AlignRight, last);
}

void Plot::paintCurve(QPainter& painter, const Curve& curve, QColor color) const {
    const int end = std::min(last_ + 1, int(curve.size()));
    const bool hasRoomForDots = field().width() > 7 * (last_ - first_);
    QList<QLineF> lines, crosses;
    QPolygonF dots;
    for (int position = first_; position < end; ++position) {
        if (std::isnan(curve[position].value)) continue;
        const QPointF place = placeOf(position, curve[position].value);
        const bool continues = position > first_ && !std::isnan(curve[position - 1].value);
        if (continues) lines << QLineF(placeOf(position - 1, curve[position - 1].value), place);
        if (hasRoomForDots || !continues) dots << place;
        if (!curve[position].isRejected) continue;
        for (const QPointF arm : {QPointF(3, 3), QPointF(3, -3)}) crosses << QLineF(place - arm, place + arm);
    }
    painter.setPen(QPen(color, 1.4));
    painter.drawLines(lines);
    painter.setPen(QPen(color, hasRoomForDots ? 3.5 : 2, Qt::SolidLine, Qt::RoundCap));
    painter.drawPoints(dots);
    painter.setPen(QPen(theme::kBad, 1.6));
    painter.drawLines(crosses);
}

void Plot::scrub(const QMouseEvent& event, bool isFinal) {
    if (curve_.empty() || !(low_ <= high_) || !onScrub) return;
    const double left = placeOf(first_, low_).x(), right = placeOf(last_, low_).x();
    const double share = std::clamp((event.position().x() - left) / (right - left), 0.0, 1.0);
    onScrub(std::min(first_ + qRound(share * (last_ - first_)), int(curve_.size()) - 1), isFinal);
}

}  // namespace maquette
