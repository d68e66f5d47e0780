#include "ui/panels/history_panel.h"

#include "core/pipeline/edits/history.h"
#include "core/pipeline/edits/recipe.h"
#include "ui/session/titles.h"
#include "ui/text.h"
#include "ui/theme.h"

namespace maquette {

HistoryPanel::HistoryPanel(Session& session) : session_(session) {
    setAccessibleName("History");
    setIconSize({15, 15});
    setUniformItemSizes(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setViewportMargins(6, 0, 2, 0);
    connect(&session, &Session::workspaceChanged, this, &HistoryPanel::refill);
    connect(&session, &Session::opened, this, &QListWidget::clear);
    connect(this, &QListWidget::clicked, this, [this](const QModelIndex& index) { goTo(index.row()); });
    connect(this, &QListWidget::activated, this, [this](const QModelIndex& index) { goTo(index.row()); });
}

/// The first row is the project before any edit.
void HistoryPanel::refill() {
    const Project& project = session_.workspace()->project();
    const int rows = int(project.edits.size()) + 1, applied = int(project.editsApplied);
    while (count() > rows) delete takeItem(count() - 1);
    for (int row = 0; row < rows; ++row) {
        QListWidgetItem* line = row < count() ? item(row) : new QListWidgetItem(this);
        const Edit* edit = row > 0 ? &project.edits[row - 1] : nullptr;
        const QString title = edit != nullptr ? editTitle(*edit) : "the new project";
        const QColor color = row > applied ? theme::kFaint : theme::kText;
        const char* icon = edit == nullptr ? "folder" : edit->kind == "set" ? "setting" : "brush";
        line->setText(capitalized(title));
        line->setIcon(theme::icon(icon, row == applied ? theme::kAccent : color));
        line->setForeground(color);
        line->setToolTip(edit != nullptr ? plainTip((row > applied ? "Undone: " : "") + toQt(describe(*edit)))
                                         : "");
    }
    setCurrentRow(applied);
}

void HistoryPanel::goTo(int count) {
    if (count == int(session_.workspace()->project().editsApplied)) return;
    session_.edit(
        [count](Project& project, const Workspace&) { goToEdit(project, count); },
        [&session = session_] {
            const Project& project = session.workspace()->project();
            session.tell(
                Severity::Note,
                QString("Edits applied: %1 of %2.").arg(project.editsApplied).arg(project.edits.size()));
        });
}

}  // namespace maquette
