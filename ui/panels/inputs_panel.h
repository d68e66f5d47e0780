#pragma once

#include <QWidget>

#include "ui/session/session.h"

class QLabel;
class QListWidget;

namespace maquette {

struct Reading;

/// The photos with their state, why one was not used, and the edits that name photos.
class InputsPanel : public QWidget {
public:
    explicit InputsPanel(Session& session);

    /// For the window's menu.
    [[nodiscard]] QList<QAction*> editActions() const;

private:
    void addEditActions();
    void refill();
    void showCurrent();
    void pointOut(const std::vector<std::string>& names);
    void followSelection();
    void editSelected(const std::string& kind);
    void choosePhotos();
    [[nodiscard]] const InputStatus* current() const;

    Session& session_;
    std::vector<InputStatus> inputs_;
    int followedPhoto_ = 0;
    QListWidget* list_;
    QLabel* summary_;
    QLabel* reason_;
    QAction *add_, *toggle_, *remove_, *mask_, *tie_, *files_;
};

/// Says what was found besides the inputs, and what is in doubt.
void tellReading(Session& session, const Reading& reading);

/// Adds files and folders to the open project, as one edit.
void addToProject(Session& session, const QStringList& paths);

}  // namespace maquette
