#pragma once

#include <QDialog>

#include "ui/dialogs/mask_painter.h"
#include "ui/session/session.h"

class QCheckBox;
class QLabel;
class QToolBar;

namespace maquette {

/// Masks, photo after photo, the parts that every stage ignores. It deletes itself when closed.
class MaskDialog : public QDialog {
public:
    MaskDialog(Session& session, int photo, QWidget* parent);

private:
    [[nodiscard]] QToolBar* makeTools();
    [[nodiscard]] QWidget* makePhotoRow();
    void keyPressEvent(QKeyEvent* event) override;

    /// The next photo of the capture in that direction, or null.
    [[nodiscard]] const Photo* neighbour(int direction) const;
    void goTo(const std::string& name);
    void saveAndGo(int direction);
    void awaitPhoto();
    void refresh();

    /// `then` is called once the edit is saved, unless the dialog has gone.
    void apply(const std::function<Edit(const Project&)>& make, const Reply& then);
    void save(const Reply& then);
    void importFile();
    void importFolder();

    Session& session_;
    Photo photo_;
    bool isLoaded_ = false;
    ImageCanvas* canvas_;
    MaskPainter painter_;
    QLabel *hint_, *place_, *problem_;
    QCheckBox* wholeLens_;
    QAction *undo_ = nullptr, *redo_ = nullptr;
    QWidget *previous_ = nullptr, *next_ = nullptr;
};

}  // namespace maquette
