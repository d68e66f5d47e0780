#pragma once

#include <QSplitter>

#include "ui/views/algorithm_view.h"

class QStackedWidget;

namespace maquette {

class TimelinePanel;

/// The selected stage's view, above the timeline. Each view is made when it is first shown, or
/// ahead of a run that may show it.
class ViewStack : public QSplitter {
public:
    explicit ViewStack(Session& session);
    /// Null while no project is open.
    [[nodiscard]] AlgorithmView* currentView() const;
    [[nodiscard]] QWidget& timeline() const;
    /// In a low window it makes way for an editing tool all the same.
    void showTimeline(bool isShown);
    /// The words under each view.
    void showExplanations(bool isShown);

private:
    bool eventFilter(QObject* card, QEvent* event) override;
    void placeTimeline();
    AlgorithmView& viewOf(const std::string& stage);
    void prepareOneView();
    void showSelected();
    void lookThrough(int photo);

    Session& session_;
    QStackedWidget* stack_;
    TimelinePanel* timeline_;
    std::map<std::string, AlgorithmView*> views_;
    bool showsExplanations_ = true, showsTimeline_ = true;
};

}  // namespace maquette
