#include "ui/measure/control.h"
#include "ui/measure/drawing.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets.h"

namespace maquette {

// A list that cannot be read is reported by the run and by the table.
ControlFlags::ControlFlags(Session& session, Viewport& viewport)
    : QObject(&viewport), session_(session), viewport_(viewport), worker_(1, [](const ErrorInfo&) {}) {
    connect(&session, &Session::workspaceChanged, this, [this] {
        if (!table_.rows.empty()) viewport_.updateOverlay();
    });
}

void ControlFlags::paint(QPainter& painter) {
    const auto workspace = session_.workspace();
    const auto cameras = session_.results().cameras();
    if (!workspace || !cameras || cameras->capture != kNone || session_.shownStep().snapshot) return;
    if (std::exchange(source_, workspace).lock() != workspace)
        worker_.start([this, workspace]() -> Reply {
            return [this, table = controlTableOf(*workspace)] {
                if (!std::exchange(table_, table).rows.empty() || !table.rows.empty())
                    viewport_.updateOverlay();
            };
        });
    for (const ControlTable::Row& row : table_.rows) {
        const auto at = row.inWorld ? viewport_.project(row.inWorld->as<float>()) : std::nullopt;
        if (!at) continue;
        paintHandle(painter, *at, colorOf(row));
        paintCallout(
            painter, *at,
            toQt(row.point.name) + (row.errorM ? QString::asprintf("  %.3f m", norm(*row.errorM)) : ""),
            colorOf(row));
    }
}

QColor colorOf(const ControlTable::Row& row) {
    return row.isLeftOut ? theme::kBad : row.isCheck ? theme::kAccent : theme::kGood;
}

}  // namespace maquette
