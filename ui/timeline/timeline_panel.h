#pragma once

#include "ui/timeline/comparison.h"
#include "ui/timeline/player.h"

class QCheckBox;
class QComboBox;
class QLabel;
class QMenu;
class QToolButton;

namespace maquette {

class Plot;
class StepTrack;

/// Under every view: the player's buttons, the track, the plots and the branches.
class TimelinePanel : public QWidget {
public:
    /// `place` is given each comparison, to put it beside the view.
    TimelinePanel(Session& session, std::function<void(Comparison&)> place);
    ~TimelinePanel() override;

    void setView(AlgorithmView* view);
    [[nodiscard]] Player& player() { return player_; }
    /// Null while there is none.
    [[nodiscard]] Comparison* comparison() const { return comparison_; }

private:
    QToolButton* makeControl(const QString& icon, const QString& name, const QKeySequence& key,
                             std::function<void()> action);
    [[nodiscard]] QWidget* makeTransport();
    [[nodiscard]] QWidget* makeBranchControls();
    void shareKeysWith(const QWidget* focused);

    void invalidate();
    void refresh();
    [[nodiscard]] QString describeCursor() const;
    void refreshBranches();
    void refreshPlots();

    void askForBranch();
    void followBranch(const std::string& name);
    void fillComparisons(QMenu& menu);
    void renameBranch();
    void deleteBranch();

    Session& session_;
    Player player_;
    std::function<void(Comparison&)> place_;
    QPointer<Comparison> comparison_;
    std::vector<std::pair<QAction*, QKeySequence>> keys_;
    QToolButton *play_ = nullptr, *result_ = nullptr, *fork_ = nullptr, *compare_ = nullptr,
                *manage_ = nullptr;
    QCheckBox* focus_ = nullptr;
    QComboBox* branches_ = nullptr;
    QLabel *cursor_, *state_;
    StepTrack* track_;
    QWidget* plotRow_;
    std::vector<Plot*> plots_;
    std::tuple<std::string, int, Vec2i, bool> plotted_;  ///< The recipe, and how its steps are narrowed.
    std::vector<std::string> branchNames_;
    QTimer refresher_;
};

}  // namespace maquette
