#pragma once

#include <QScrollArea>

#include "ui/session/session.h"

class QLabel;

namespace maquette {

/// The jobs that have not ended, with their progress and buttons to pause, cancel and reorder them.
class JobsPanel : public QScrollArea {
public:
    explicit JobsPanel(Session& session);

private:
    class Row;

    void refresh();

    Session& session_;
    QLabel* idle_;
    std::map<JobId, Row*> rows_;
};

/// What a job is doing and how long it will take, in a few words.
[[nodiscard]] QString activityText(const JobInfo& job);

}  // namespace maquette
