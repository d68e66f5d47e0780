#pragma once

#include <QToolBar>
#include <QWidget>

#include "ui/session/session.h"
#include "ui/views/shown_steps.h"

class QActionGroup;
class QLabel;
class QSplitter;

namespace maquette {

class Canvas;

enum class PlotAxis {
    Linear,  ///< From the least value on show to the greatest.
    Log,
    Share,  ///< From 0 to 1, shown in per cent.
    Total,  ///< A count that stands until a later step gives another.
};

/// One of the timeline's plots. Steps whose value "accepted" is 0 are marked as rejected.
struct PlotSpec {
    std::string value;  ///< Its name in `StepRecord::values`.
    QString title;
    PlotAxis axis = PlotAxis::Linear;
};

/// The middle of the window for one stage: its controls, its picture, and a line or two that explain it.
/// To add a view, derive from this or from `ModelView`, and list it in registry.cpp.
class AlgorithmView : public QWidget {
public:
    AlgorithmView(Session& session, std::string stage);

    [[nodiscard]] const std::string& stage() const { return stage_; }
    [[nodiscard]] QString explanation() const;
    /// Calls `refresh` soon, once, if the view is on show.
    void invalidate();
    /// Without any, the timeline plots the first values that the steps have.
    [[nodiscard]] virtual std::vector<PlotSpec> plots() const { return {}; }

    /// What the timeline offers. The reference holds until the next call.
    [[nodiscard]] const ShownSteps& steps() const;
    /// The timeline's cursor among `steps()`; -1 where the view shows the result.
    [[nodiscard]] int position() const;

    /// What the timeline can be narrowed to, such as "This photo"; empty if nothing.
    [[nodiscard]] const QString& focusName() const { return focusName_; }
    [[nodiscard]] bool isFocused() const { return isFocused_; }
    void setFocused(bool isFocused);
    /// Whether the steps come from `ownSteps`, so that the stage's solver has no part in them.
    [[nodiscard]] bool showsOwnSteps() const;
    /// The photo whose steps alone are on offer, or -1.
    [[nodiscard]] int focusPhoto() const;
    /// The two inputs whose steps together are alone on offer, or -1 twice.
    [[nodiscard]] Vec2i focusPair() const { return focusPair_; }
    /// The picture, without the controls and the explanation.
    [[nodiscard]] QImage grabPicture() const;

    /// Makes this the second of two views side by side: a title replaces its controls, and it follows the
    /// choices that are made in the first.
    void accompany(AlgorithmView& first, const QString& title);

protected:
    enum class Focus {
        None,
        PhotoSteps,  ///< The stage's steps that work on the selected photo.
        OwnSteps,    ///< Steps that the view computes for itself, except while the stage is being computed.
    };

    /// Brings the view up to date with the session, whose project is open and whose selected stage is this
    /// one. It is called after every signal of the session, so it must be cheap when nothing has changed.
    virtual void refresh() = 0;
    /// Null while there are none.
    [[nodiscard]] virtual std::shared_ptr<const StageSteps> ownSteps() const { return nullptr; }
    void offerFocus(Focus focus, const QString& name);
    void setFocusPair(Vec2i pair);

    [[nodiscard]] Session& session() const { return session_; }
    [[nodiscard]] const Workspace& workspace() const { return *session_.workspace(); }
    /// That of the stage's capture, or else of the project.
    [[nodiscard]] std::string kindName() const;
    /// Those of the stage's capture.
    [[nodiscard]] const Roster& ownPhotos() const;
    /// What the numbers of photos in the stage's snapshots stand for.
    [[nodiscard]] Roster stepPhotos() const { return session_.timeline()->photosOf(stage_); }
    [[nodiscard]] bool isCompanion() const { return isCompanion_; }
    /// Whether a run is under way that has yet to finish this stage.
    [[nodiscard]] bool isAwaited() const;
    /// The step under the cursor, with the nearest snapshot before it if it has none. Empty for the result.
    [[nodiscard]] StepRecord cursorStep() const;
    /// The step with a snapshot that is nearest before the cursor. Empty for the result.
    [[nodiscard]] StepRecord picturedStep() const;
    /// The same for a view that draws on the step's photo. A run moves on faster than photos load, so this
    /// stays with a step until its photo is there.
    [[nodiscard]] StepRecord stepWithPhoto();

    /// For the view's own controls, above its picture.
    [[nodiscard]] QToolBar& toolBar() const { return *toolBar_; }
    void addFitAction(Canvas& canvas);
    /// Buttons in the tool bar of which one is down, at first the first.
    QActionGroup& addChoice(const QStringList& names, std::function<void(int index)> onChosen);
    void setContent(QWidget* content);
    /// To the right of the content, and half as wide. It makes way for a comparison.
    void addSidePane(QWidget* pane);
    /// What the current step does, and what a healthy result looks like.
    void explain(const QString& text);
    /// Why the stage has nothing to show yet, for a canvas's placeholder.
    [[nodiscard]] QString absence() const;

    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    /// All that `steps_` was made from.
    struct StepSource {
        std::shared_ptr<const void> owner;
        std::size_t revision = 0;
        int photo = -1;
        bool isAwaited = false;
        Vec2i pair{-1, -1};
        bool operator==(const StepSource&) const = default;
    };

    void fitCaption(int leastHeight);

    Session& session_;
    std::string stage_;
    QLabel* caption_;
    QToolBar* toolBar_;
    QSplitter* panes_;
    QTimer refresher_;
    Focus focus_ = Focus::None;
    QString focusName_;
    Vec2i focusPair_{-1, -1};
    bool isFocused_ = true, isCompanion_ = false;
    StepRecord awaitsPhoto_;
    mutable StepSource source_;
    mutable ShownSteps steps_;
};

/// Tells a view whether what it last drew from has changed.
class Memo {
public:
    [[nodiscard]] bool changes(std::vector<std::shared_ptr<const void>> objects,
                               std::vector<double> numbers = {}) {
        const bool isSame = objects == objects_ && numbers == numbers_;
        objects_ = std::move(objects);
        numbers_ = std::move(numbers);
        return !isSame;
    }

private:
    std::vector<std::shared_ptr<const void>> objects_;
    std::vector<double> numbers_;
};

struct ViewKind {
    std::string name;   ///< As `--view` takes it.
    std::string stage;  ///< Without a capture's name.
    AlgorithmView* (*make)(Session& session, const std::string& stage);
};

/// The view of a stage. One without a view of its own gets a plain `ModelView`, under the stage's name.
[[nodiscard]] ViewKind viewKindOf(const std::string& stage);

}  // namespace maquette
