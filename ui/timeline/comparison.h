#pragma once

#include <QPointer>

#include "ui/views/algorithm_view.h"

class QFrame;

namespace maquette {

/// A second view of the selected stage, on another branch. It has a session of its own, which only reads the
/// project, and it follows the first view's cursor, photos and camera.
class Comparison : public QWidget {
public:
    /// An empty name is the stage without any branch. `onChanged` is called when its steps may have changed.
    Comparison(Session& session, AlgorithmView& first, const std::string& branch,
               std::function<void()> onChanged);
    ~Comparison() override;

    [[nodiscard]] const std::string& branch() const { return branch_; }
    /// Null until it has loaded.
    [[nodiscard]] AlgorithmView* view() const { return view_; }
    /// False once the first view or its recipe has changed, or if the branch could not be computed.
    [[nodiscard]] bool isCurrent() const;
    /// Takes over where the first view is.
    void follow();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void showFigures();
    void compute();
    /// `steps` has the stage's steps if they were just replayed.
    void open(std::shared_ptr<const Timeline> steps);

    Session& session_;
    QPointer<AlgorithmView> first_;
    std::string stage_, firstKey_, branch_;
    Project project_;
    Session second_;
    AlgorithmView* view_ = nullptr;
    QFrame* figures_ = nullptr;
    JobId job_ = 0;
};

/// "Main" for the stage without any branch.
[[nodiscard]] QString branchTitle(const std::string& name);

}  // namespace maquette
