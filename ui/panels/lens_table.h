#pragma once

#include <QTreeWidget>

#include "core/pipeline/photo_table.h"
#include "ui/session/session.h"

namespace maquette {

/// Each lens with its values: those of the result or, in the stage "cameras", of the timeline's step, with
/// the way that its focal length took to there.
class LensTable : public QTreeWidget {
public:
    explicit LensTable(Session& session);

    void setResult(std::vector<LensRow> lenses);

private:
    /// For each placed photo of a step, by its index in the workspace.
    using Lenses = std::map<int, Lensf>;

    void refresh();
    [[nodiscard]] Lenses lensesOf(const StepRecord& step, const Roster& photos) const;
    [[nodiscard]] std::vector<Lenses> wayTo(const std::string& stage, const StepRecord& last) const;

    Session& session_;
    std::vector<LensRow> result_;
    QTimer refresher_;
};

}  // namespace maquette
