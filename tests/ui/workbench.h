#pragma once

#include <QAbstractButton>
#include <QApplication>

#include "tests/support/scratch.h"
#include "tests/support/test.h"
#include "ui/render/viewport.h"
#include "ui/views/algorithm_view.h"
#include "ui/window/main_window.h"

namespace maquette::test {

/// Whether a user knows the widget by this name: its accessible name, or the text on a button or a label.
[[nodiscard]] bool isNamed(const QWidget& widget, const QString& name);

/// The first widget on show of this type and, if one is given, name, in any window. Null if there is none.
template <class T = QWidget>
[[nodiscard]] T* findShown(const QString& name = {}, const QWidget* within = nullptr) {
    for (const QWidget* root :
         within != nullptr ? QWidgetList{const_cast<QWidget*>(within)} : QApplication::topLevelWidgets())
        for (QWidget* widget : QWidgetList{const_cast<QWidget*>(root)} + root->findChildren<QWidget*>())
            if (auto* typed = dynamic_cast<T*>(widget);
                typed != nullptr && widget->isVisible() && (name.isEmpty() || isNamed(*widget, name)))
                return typed;
    return nullptr;
}

[[noreturn]] void failToFind(const QString& name);

/// As `findShown`, but ends the test if there is none.
template <class T = QWidget>
[[nodiscard]] T& shown(const QString& name = {}, const QWidget* within = nullptr) {
    T* widget = findShown<T>(name, within);
    if (widget == nullptr) failToFind(name.isEmpty() ? typeid(T).name() : name);
    return *widget;
}

/// The text of all labels on show, one a line.
[[nodiscard]] QString labelsOf(const QWidget& root);
/// The share of a picture's pixels that differ visibly from another's, or from the dark of an empty canvas.
[[nodiscard]] double changedShare(const QImage& a, const QImage& b);
[[nodiscard]] double drawnShare(const QImage& picture);

/// The real window with a session of its own. Mouse and keys enter where the display's events do, so they
/// reach only what a user could reach. Every action waits until the window has settled, unless `waits` is
/// off.
class Workbench {
public:
    static constexpr int kPhotoCount = 6;

    explicit Workbench(Backend& backend = cpu());
    Workbench(Backend& backend, std::unique_ptr<Uploader> uploader);
    ~Workbench();

    /// Opens a copy of a small finished project of the rendered sample, which is computed only once.
    void openFinished();
    /// The same, with nothing computed.
    void openUnfinished();
    /// Makes that copy without opening it, and returns its folder. The photos are beside it, in "images".
    std::filesystem::path copyProject(bool withResults = true);

    void settle();
    void showView(const QString& name);
    [[nodiscard]] const Workspace& workspace() const { return *session.workspace(); }
    /// The recipe as it is on disk.
    [[nodiscard]] Project saved() const;
    /// The stages that are done, in their order.
    [[nodiscard]] QStringList finishedStages() const;
    [[nodiscard]] Viewport& viewport() const { return shown<Viewport>({}, window.currentView()); }
    struct Spot {
        QPointF position;
        Vec3f point;
    };
    /// The spot of the model that is drawn nearest to an offset from the viewport's centre, in heights of it.
    [[nodiscard]] Spot spotOnModel(QPointF offset) const;

    void click(const QString& buttonName);
    void click(QWidget& widget, QPointF position, Qt::MouseButton button = Qt::LeftButton);
    void doubleClick(QWidget& widget, QPointF position);
    void hover(QWidget& widget, QPointF position);
    void drag(QWidget& widget, const QList<QPointF>& path, Qt::MouseButton button = Qt::LeftButton,
              Qt::KeyboardModifiers modifiers = {});
    void wheel(QWidget& widget, QPointF position, int notches);
    /// Keys such as "Ctrl+Z" or "Return", in the window that has the focus.
    void press(const QString& keys);
    /// Clicks a line of text, and types over what it holds.
    void type(QWidget& field, const QString& text);
    /// Clicks an item of the menu that is open.
    void choose(const QString& item);
    /// Drops files on the window, as a file manager does.
    void drop(const std::vector<std::filesystem::path>& paths);
    /// Has `answer` called with the next modal dialog, which may block the action that opens it.
    void onDialog(std::function<void(QWidget&)> answer);
    /// Has the next file dialog accepted with this path.
    void onFileDialog(const std::filesystem::path& path);
    /// Saves NAME.png of the front window into the folder MAQUETTE_TEST_PICTURES, if that is set.
    void keepPicture(const QString& name);

    Scratch scratch;
    Transfer transfer;
    Session session;
    MainWindow window;
    QStringList errors;  ///< The codes of all that were shown.
    bool waits = true;

private:
    void afterAction();
    [[nodiscard]] QWidget& frontWindow();
};

/// In the list, table or tree of that name.
void clickRow(Workbench& bench, const QString& name, int row);

}  // namespace maquette::test
