#pragma once

#include <QToolBar>
#include <QWidget>

#include "ui/session/session.h"

class QLabel;

namespace maquette {

/// The middle of the window for one stage: a line or two that explain it, its controls, and its picture.
/// To add a view, derive from this or from `ModelView`, and list it in registry.cpp.
class AlgorithmView : public QWidget {
public:
    AlgorithmView(Session& session, std::string stage);

    [[nodiscard]] const std::string& stage() const { return stage_; }
    [[nodiscard]] QString explanation() const;
    /// Calls `refresh` soon, once, if the view is on show.
    void invalidate();

protected:
    /// Brings the view up to date with the session, whose project is open and whose selected stage is this
    /// one. It is called after every signal of the session, so it must be cheap when nothing has changed.
    virtual void refresh() = 0;

    [[nodiscard]] Session& session() const { return session_; }
    [[nodiscard]] const Workspace& workspace() const { return *session_.workspace(); }
    /// For the view's own controls, above its picture.
    [[nodiscard]] QToolBar& toolBar() const { return *toolBar_; }
    void setContent(QWidget* content);
    /// What the current step does, and what a healthy result looks like.
    void explain(const QString& text);
    /// Why the stage has nothing to show yet, for a canvas's placeholder.
    [[nodiscard]] QString absence() const;

    void showEvent(QShowEvent* event) override;

private:
    Session& session_;
    std::string stage_;
    QLabel* caption_;
    QToolBar* toolBar_;
    QTimer refresher_;
};

struct ViewKind {
    std::string name;  ///< As `--view` takes it.
    std::string stage;
    AlgorithmView* (*make)(Session& session, const std::string& stage);
};

/// The view of a stage. One without a view of its own gets a plain `ModelView`, under the stage's name.
[[nodiscard]] ViewKind viewKindOf(const std::string& stage);

}  // namespace maquette
