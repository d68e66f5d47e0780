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
    // A label gives way to those before it, and the worst points come first.
    std::vector<const ControlTable::Row*> rows;
    for (const ControlTable::Row& row : table_.rows) rows.push_back(&row);
    std::ranges::stable_sort(
        rows, {}, [](const ControlTable::Row* row) { return -norm(row->errorM.value_or(Vec3d{})); });
    QRegion taken;
    for (const ControlTable::Row* row : rows) {
        const auto at = row->inWorld ? viewport_.project(row->inWorld->as<float>()) : std::nullopt;
        if (!at || !QRectF(viewport_.rect()).contains(*at)) continue;
        paintHandle(painter, *at, colorOf(*row));
        const QString text =
            toQt(row->point.name) + (row->errorM ? QString::asprintf("  %.3f m", norm(*row->errorM)) : "");
        const QRect box = calloutBox(painter, *at, text).toRect();
        if (taken.intersects(box)) continue;
        taken += box;
        paintCallout(painter, *at, text, colorOf(*row));
    }
}

QColor colorOf(const ControlTable::Row& row) {
    return row.isLeftOut ? theme::kBad : row.isCheck ? theme::kAccent : theme::kGood;
}

}  // namespace maquette
