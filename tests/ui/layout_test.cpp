// What a small screen can show, and what the menus reach.
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMenuBar>
#include <QPushButton>
#include <QTabBar>
#include <QToolButton>

#include "tests/ui/workbench.h"
#include "ui/model/model_tools.h"
#include "ui/text.h"

namespace maquette {

using test::findShown;
using test::shown;
using test::Workbench;

class LayoutTest : public QObject {
    Q_OBJECT

    static void openAt(Workbench& bench, QSize size) {
        bench.openFinished();
        bench.window.resize(size);
        QTRY_COMPARE(bench.window.size(), size);
        bench.settle();
    }

    /// The controls of the view that are squeezed, cut off by a parent, or pushed out of their bar.
    static QStringList clippedIn(const QWidget& view) {
        QStringList names;
        for (const QWidget* widget : view.findChildren<QWidget*>()) {
            if (!widget->isVisible()) continue;
            const auto* label = qobject_cast<const QLabel*>(widget);
            const bool isOneLine =
                widget->inherits("QAbstractButton") || (label != nullptr && !label->wordWrap());
            const bool isOfCard = widget->objectName() == ModelTools::kName;
            bool isCut = widget->objectName() == "qt_toolbar_ext_button" ||
                         ((isOneLine || isOfCard) && widget->width() < widget->minimumSizeHint().width());
            for (const QWidget* above = widget; (isOneLine || isOfCard) && above != &view;
                 above = above->parentWidget()) {
                if (above->size().isEmpty()) isCut = false;  // In a pane that is folded away.
                if (above->size().isEmpty()) break;
                isCut |= !above->rect().contains(QRect(widget->mapTo(above, QPoint()), widget->size()));
            }
            if (isCut)
                names << widget->objectName() + widget->accessibleName() +
                             widget->property("text").toString();
        }
        return names;
    }

    static QStringList entriesOf(QMenu& menu) {
        emit menu.aboutToShow();
        QStringList entries;
        for (QAction* action : menu.actions()) {
            entries << action->iconText().section('\t', 0, 0);
            if (action->menu() != nullptr) entries << entriesOf(*action->menu());
        }
        return entries;
    }

private slots:
    void nothingClipsAt1024By600() {
        Workbench bench;
        openAt(bench, {1024, 600});
        QStringList clipped;
        for (const std::string& stage : bench.session.listedStages()) {
            bench.session.selectStage(stage);
            bench.settle();
            bench.keepPicture("small-" + toQt(stage));
            for (const QString& name : clippedIn(*bench.window.currentView()))
                clipped << toQt(stage) + ": " + name;
        }
        bench.click("Atlas");
        const QSize usual = bench.viewport().size();
        for (const QString key : {"C", "L", "O", "G", "K", "M"}) {
            bench.viewport().setFocus();
            bench.press(key);
            bench.keepPicture("small-tool-" + key);
            for (const QString& name : clippedIn(*bench.window.currentView())) clipped << key + ": " + name;
            QCOMPARE_LT(shown<ModelTools>().height(), bench.viewport().height() / 3);
        }
        QCOMPARE(clipped.join(", "), "");
        bench.press("Esc");
        QCOMPARE(bench.viewport().size(), usual);
        bench.click("Atlas");
        bench.onDialog([&](QWidget&) { bench.choose("Photos"); });
        bench.click("Show");
        QVERIFY(bench.window.currentView()->explanation().contains("seams"));
        bench.window.resize(1280, 800);
        QTRY_VERIFY(findShown<QToolButton>("Photos") != nullptr && findShown("Show") == nullptr);
        QVERIFY(shown<QToolButton>("Photos").isChecked());
    }

    void tabsWithoutRoomGoIntoAMenu() {
        Workbench bench;
        openAt(bench, {800, 600});
        const auto& tabs = shown<QTabBar>("Views");
        QVERIFY(!tabs.isTabVisible(0) && tabs.width() >= tabs.sizeHint().width());
        bench.onDialog([&](QWidget&) { bench.choose("Keypoints"); });
        bench.click("More views");
        QCOMPARE(bench.session.selection().stage, "features");
        QVERIFY(tabs.isTabVisible(0) && tabs.currentIndex() == 0 && tabs.isTabVisible(tabs.count() - 1));
        QCOMPARE_GE(tabs.width(), tabs.sizeHint().width());
        bench.keepPicture("tabs-folded");
        bench.window.resize(1280, 800);
        QTRY_VERIFY(findShown("More views") == nullptr && tabs.isTabVisible(1));
    }

    void anErrorMovesNothing() {
        Workbench bench;
        bench.openFinished();
        const auto place = [&] {
            return QRect(bench.viewport().mapToGlobal(QPoint()), bench.viewport().size());
        };
        const QRect before = place();
        bench.session.tell(Severity::Error, QString("It has gone wrong. ").repeated(12));
        bench.settle();
        const auto& words = shown<QLabel>("Error");
        QVERIFY(place() == before && words.height() >= words.heightForWidth(words.width()));
        bench.keepPicture("banner");
        bench.press("Alt+W");
        bench.choose("Clear the messages");
        QVERIFY(findShown("Error") == nullptr);
    }

    void aSettingThatWasSoughtLeadsToItsStage() {
        Workbench bench;
        bench.openFinished();
        bench.type(shown<QLineEdit>("Find a setting"), "depth neigh");
        bench.settle();
        bench.type(shown<QLineEdit>("depth.neighbors"), "3");
        bench.press("Return");
        QCOMPARE(bench.session.selection().stage, "depth");
        QVERIFY(shown<QLineEdit>("depth.neighbors").hasFocus());
        bench.press("Alt+E");
        bench.choose("Reset this stage's settings");
        QVERIFY(bench.saved().editsApplied == 2 && bench.saved().settings.at("depth.neighbors") != "3");
    }

    void everyButtonOfAViewHasAMenuEntry() {
        Workbench bench;
        bench.openFinished();
        for (const std::string& stage : bench.session.listedStages()) {
            bench.session.selectStage(stage);
            bench.settle();
            if (stage == "texture") bench.click("Select and mend");
            QStringList entries;
            for (const QAction* title : bench.window.menuBar()->actions())
                entries << entriesOf(*title->menu());
            QVERIFY(entries.contains("Draft") && entries.contains("Try the sample"));
            for (const auto* button : bench.window.currentView()
                                          ->parentWidget()
                                          ->parentWidget()
                                          ->parentWidget()
                                          ->findChildren<QAbstractButton*>()) {
                const auto isEntry = [&](const QString& entry) {
                    return !entry.isEmpty() &&
                           (button->accessibleName().startsWith(entry) || button->text().startsWith(entry) ||
                            button->toolTip().startsWith(entry));
                };
                QVERIFY2(!button->isVisible() || std::ranges::any_of(entries, isEntry),
                         qPrintable(button->text() + button->toolTip()));
            }
        }
    }

    void aFrameWithoutColourShowsItsDepths() {
        Workbench bench;
        QImage depths(64, 48, QImage::Format_Grayscale16);
        for (int y = 0; y < depths.height(); ++y)
            for (int x = 0; x < depths.width(); ++x)
                reinterpret_cast<quint16*>(depths.scanLine(y))[x] = quint16(1000 + 10 * x);
        const Photo frame{.path = bench.scratch / "depth.png",
                          .hash = "depth",
                          .input = std::make_shared<Input>(Input{.kind = "rgbd"})};
        QVERIFY(depths.save(toQt(frame.path.string())));
        QTRY_VERIFY(!bench.session.photos().thumbnail(frame).isNull());
        const QImage picture = bench.session.photos().thumbnail(frame);
        QVERIFY(qGray(picture.pixel(5, 5)) > 220 && qGray(picture.pixel(picture.width() - 5, 5)) < 80);
    }
};

MAQUETTE_TEST(LayoutTest)

}  // namespace maquette

#include "layout_test.moc"
