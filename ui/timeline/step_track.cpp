#include "ui/timeline/step_track.h"

#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>
#include <QToolTip>

#include "core/pipeline/graph/keys.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr QRgb kPhaseColors[] = {0x5b8fd0, 0x5aa88a, 0xc79a56, 0x9a7fc9,
                                 0x4fa3b3, 0xc47f8f, 0x8fa45c, 0x8590a3};
constexpr double kRoomyCellPx = 26;

float lastProgress(const ShownSteps& steps) {
    return steps.all().records.empty() ? 0 : steps.all().records.back().progress;
}

}  // namespace

StepTrack::StepTrack(Session& session, Player& player) : session_(session), player_(player) {
    setAccessibleName("Steps");
    setFixedHeight(28);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setCursor(Qt::PointingHandCursor);
}

double StepTrack::filledWidth() const {
    if (!player_.hasMoreToCome()) return width();
    const ShownSteps& steps = player_.view()->steps();
    if (steps.count() == 0) return 0;
    return std::max(0.95 * width() * lastProgress(steps),
                    std::min(kRoomyCellPx * steps.count(), 0.6 * width()));
}

QRectF StepTrack::cellOf(int position) const {
    const double cell = filledWidth() / std::max(player_.view()->steps().count(), 1);
    return {position * cell, bar().y(), cell, bar().height()};
}

int StepTrack::positionAt(double x) const {
    const int count = player_.view()->steps().count();
    if (count == 0 || (x > filledWidth() && player_.hasMoreToCome())) return count;
    return std::clamp(int(x / cellOf(0).width()), 0, count - 1);
}

void StepTrack::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    QPainterPath outline;
    outline.addRoundedRect(bar(), 4, 4);
    painter.fillPath(outline, theme::kCanvas);
    if (player_.view() == nullptr) return;
    setFontSize(painter, 10);
    const int cursor = player_.view()->position();
    const ShownSteps& steps = player_.view()->steps();
    if (steps.count() == 0 && !player_.isSeeking() && !player_.isPlaying() &&
        !player_.view()->showsOwnSteps()) {
        painter.setPen(theme::kMuted);
        painter.drawText(bar(), Qt::AlignCenter, "Play or step to watch this stage at work");
    }
    painter.setClipPath(outline);
    paintBands(painter, steps, cursor);
    painter.setClipping(false);
    paintForks(painter, steps);
    if (cursor < 0) return;
    QRectF mark = cellOf(cursor);
    if (mark.width() < 6) mark = {mark.center().x() - 3, mark.y(), 6, mark.height()};
    painter.setPen(QPen(Qt::white, 1.5));
    painter.setBrush(Qt::NoBrush);
    painter.drawRoundedRect(mark.adjusted(0.75, -1.5, -0.75, 1.5), 3, 3);
}

void StepTrack::paintBands(QPainter& painter, const ShownSteps& steps, int cursor) const {
    std::map<std::string, QRgb> colors;
    const QRectF first = cellOf(0);
    const auto span = [&](int from, int to) {
        return QRectF(from * first.width(), first.y(), (to - from) * first.width(), first.height());
    };
    for (int start = 0, end = 0; start < steps.count(); start = end) {
        const std::string& phase = steps[start].phase;
        while (end < steps.count() && steps[end].phase == phase) ++end;
        const QColor color(
            colors.try_emplace(phase, kPhaseColors[colors.size() % std::size(kPhaseColors)]).first->second);
        const int passed = cursor < 0 ? end : std::clamp(cursor + 1, start, end);
        painter.fillRect(span(start, passed), theme::withAlpha(color, cursor < 0 ? 0.45f : 0.7f));
        painter.fillRect(span(passed, end), theme::withAlpha(color, 0.28f));
        for (int position = start; position < end && first.width() >= 5; ++position) {
            const double length = position + 1 == end ? first.height() : 4;
            painter.fillRect(
                QRectF(std::round((position + 1) * first.width()) - 1, first.bottom() - length, 1, length),
                theme::kCanvas);
        }
        const QString name = titleOf(phase);
        painter.setPen(theme::kText);
        if (painter.fontMetrics().horizontalAdvance(name) + 6 < span(start, end).width())
            painter.drawText(span(start, end), Qt::AlignCenter, name);
    }
}

/// Where the branch that is followed changes a setting.
void StepTrack::paintForks(QPainter& painter, const ShownSteps& steps) const {
    const Workspace& workspace = *session_.workspace();
    const auto changes = branchChangesOf(workspace, workspace.graph().indexOf(player_.view()->stage()));
    if (!changes || player_.view()->showsOwnSteps()) return;
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme::kWarning);
    for (const BranchChange& change : *changes) {
        if (change.step > int(steps.all().records.size())) continue;
        const double x = cellOf(steps.positionOf(change.step - 1) + 1).x();
        painter.drawPolygon(QPolygonF({{x - 5, 0}, {x + 5, 0}, {x, 8}}));
    }
}

bool StepTrack::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || player_.view() == nullptr) return QWidget::event(event);
    const auto& help = static_cast<const QHelpEvent&>(*event);
    const int position = positionAt(help.x());
    const ShownSteps& steps = player_.view()->steps();
    QToolTip::showText(help.globalPos(),
                       position < steps.count() ? titleOf(steps[position].phase) : "Run the solver to here",
                       this);
    return true;
}

void StepTrack::mouseMoveEvent(QMouseEvent* event) {
    if (player_.view() != nullptr) player_.peekAt(positionAt(event->position().x()));
}

void StepTrack::mouseReleaseEvent(QMouseEvent* event) {
    if (player_.view() == nullptr) return;
    const double x = event->position().x();
    const ShownSteps& steps = player_.view()->steps();
    if (const int position = positionAt(x); position < steps.count()) return player_.goTo(position);
    if (!player_.hasMoreToCome()) return;
    const double share = std::clamp((x - filledWidth()) / (width() - filledWidth()), 0.0, 1.0);
    player_.runTo(float(std::lerp(double(lastProgress(steps)), 1.0, share)));
}

}  // namespace maquette
