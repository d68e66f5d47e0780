#pragma once

#include <QMainWindow>

#include "ui/session/session.h"

class QPushButton;

namespace maquette {

class AlgorithmView;
class InputsPanel;
class StartPage;
class ViewStack;

/// The start page or, with a project open, the docks around the selected stage's view.
class MainWindow : public QMainWindow {
public:
    MainWindow(Session& session, const QString& backendReason);

    /// Null while no project is open.
    [[nodiscard]] AlgorithmView* currentView() const;

protected:
    void showEvent(QShowEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragLeaveEvent(QDragLeaveEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void addDocks();
    QDockWidget* addDock(const QString& title, QWidget* panel, Qt::DockWidgetArea area);
    void addMenus();
    void addToolBarToBench();
    void showProject();
    void refreshActions();
    void runOrCancel();
    /// Whether no job is unfinished, or the user agrees to stop it.
    [[nodiscard]] bool mayStopJobs();

    Session& session_;
    StartPage* start_;
    QMainWindow* bench_;
    ViewStack* views_;
    InputsPanel* inputs_ = nullptr;
    QByteArray usualLayout_;
    QList<QAction*> projectActions_;
    QAction *undo_ = nullptr, *redo_ = nullptr, *export_ = nullptr;
    QPushButton* run_ = nullptr;
    bool hasSurfaces_ = false;
};

}  // namespace maquette
