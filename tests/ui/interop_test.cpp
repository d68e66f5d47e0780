#include "app/uploaders.h"
#include "tests/ui/icp_projects.h"
#include "tests/ui/stepping.h"

namespace maquette {
namespace {

/// Views take a sample of this many elements to fit the camera or to choose a colour scale.
constexpr std::size_t kSampleElements = 1024;

/// What passed through an uploader, by the address of the array.
struct Traffic {
    std::map<const void*, std::size_t> bytesShared, mostElementsRead;
};

/// The back end's own uploader, observed. With `mayShare` off, OpenGL buffers cannot be registered.
class ObservedUploader final : public Uploader {
public:
    ObservedUploader(std::unique_ptr<Uploader> real, Traffic& traffic, bool mayShare)
        : real_(std::move(real)), traffic_(traffic), mayShare_(mayShare) {}

    std::unique_ptr<UploadTarget> share(unsigned glBuffer) override {
        if (!mayShare_)
            throw Error({.code = "cuda", .subject = "CUDA", .cause = "another GPU drives the display"});
        return std::make_unique<Target>(real_->share(glBuffer), traffic_);
    }

    void read(void* host, const std::byte* source, std::size_t elementBytes, std::size_t count,
              std::size_t step) override {
        traffic_.mostElementsRead[source] = std::max(traffic_.mostElementsRead[source], count);
        real_->read(host, source, elementBytes, count, step);
    }

private:
    struct Target final : UploadTarget {
        Target(std::unique_ptr<UploadTarget> wrapped, Traffic& seen)
            : real(std::move(wrapped)), traffic(seen) {}
        void write(Span<const std::byte> source) override {
            real->write(source);
            traffic.bytesShared[source.data] = source.size;
        }
        std::unique_ptr<UploadTarget> real;
        Traffic& traffic;
    };

    std::unique_ptr<Uploader> real_;
    Traffic& traffic_;
    bool mayShare_;
};

struct Drawn {
    std::shared_ptr<const Snapshot> snapshot;
    std::vector<QImage> pictures;
    Traffic traffic;
    bool usedInterop = false;
};

/// Steps the view's real solver to the first step of a phase, or of several in turn, and takes a picture of
/// each of its canvases.
Drawn draw(Backend& backend, bool mayShare, const std::function<void(test::Workbench&)>& open,
           const QString& view, const std::string& phase) {
    Drawn drawn;
    std::unique_ptr<Uploader> real = uploaderFor(backend);
    test::Workbench bench(
        backend,
        real ? std::make_unique<ObservedUploader>(std::move(real), drawn.traffic, mayShare) : nullptr);
    open(bench);
    bench.showView(view);
    // The allocator hands out addresses again, so only the last step's traffic can be told apart.
    int step = 0;
    for (const QString& wanted : QString::fromStdString(phase).split(' '))
        for (; step < 200 && test::stepAtCursor(bench).phase != wanted.toStdString(); ++step) {
            drawn.traffic = {};
            test::pressAndWait(bench, step == 0 ? "Home" : "Right");
        }
    drawn.snapshot = test::stepAtCursor(bench).snapshot;
    for (QWidget* widget : bench.window.currentView()->findChildren<QWidget*>())
        if (auto* canvas = dynamic_cast<Canvas*>(widget); canvas != nullptr && canvas->isVisible())
            drawn.pictures.push_back(canvas->grabFramebuffer());
    drawn.usedInterop = bench.transfer.usesInterop();
    bench.keepPicture(
        QString("interop-%1-%2-%3").arg(view, nameOf(backend.kind()), mayShare ? "shared" : "uploaded"));
    return drawn;
}

using Opener = std::function<void(test::Workbench&)>;

}  // namespace

class InteropTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { test::addBackendRows(); }

    void snapshotsReachOpenGlWithinTheDeviceAndLookLikeUploads_data() {
        QTest::addColumn<Opener>("open");
        QTest::addColumn<QString>("view");
        QTest::addColumn<QString>("phase");
        QTest::addColumn<QStringList>("bulk");
        const auto row = [](const Opener& open, const char* view, const char* phase,
                            const QStringList& bulk) {
            QTest::newRow(view) << open << QString(view) << QString(phase) << bulk;
        };
        const Opener photos = [](test::Workbench& bench) { bench.openFinished(); };
        row(photos, "keypoints", "detect", {"keypoints", "response"});
        row(photos, "matches", "distance_test", {"positions", "fates"});
        row(photos, "cameras", "retrack adjust", {"points", "errors", "observations", "pixels", "residuals"});
        row(photos, "depth", "patch_match", {"depth", "normals", "cost"});
        row(photos, "texture", "survey", {"positions", "colors", "faces"});
        row(photos, "cloud", "fuse", {"positions", "colors"});
        row(photos, "refine", "refine", {"positions", "normals", "faces", "movement"});
        row(photos, "asset", "bake", {"positions", "tangents", "normal_map"});
        for (const char* kind : {"scans", "rgbd"})
            QTest::addRow("icp of %s", kind)
                << Opener([kind](test::Workbench& bench) { test::openIcpProject(bench, kind); }) << "icp"
                << "icp" << QStringList{"source", "target", "residuals", "fates"};
    }

    void snapshotsReachOpenGlWithinTheDeviceAndLookLikeUploads() {
        FETCH_BACKEND();
        if (backend.kind() == BackendKind::Cpu) QSKIP("The CPU back end has plain uploads only");
        QFETCH(Opener, open);
        QFETCH(QString, view);
        QFETCH(QString, phase);
        QFETCH(QStringList, bulk);
        Drawn shared = draw(backend, true, open, view, phase.toStdString());
        Drawn uploaded = draw(backend, false, open, view, phase.toStdString());
        QVERIFY(shared.snapshot && uploaded.snapshot && !shared.pictures.empty());
        QCOMPARE_GT(test::drawnShare(shared.pictures.front()), 0.002);
        QVERIFY(shared.pictures == uploaded.pictures);

        QVERIFY(shared.usedInterop);
        QVERIFY(!uploaded.usedInterop && uploaded.traffic.bytesShared.empty());
        std::size_t mostElements = 0;
        for (const QString& name : bulk) {
            const SnapshotArray& direct = shared.snapshot->arrays.at(name.toStdString());
            const SnapshotArray& copied = uploaded.snapshot->arrays.at(name.toStdString());
            const std::size_t read = shared.traffic.mostElementsRead[direct.bytes.span().data];
            qInfo().noquote() << name << "has" << direct.count() << "elements; the host read" << read;
            QCOMPARE(shared.traffic.bytesShared[direct.bytes.span().data], direct.bytes.size());
            mostElements = std::max(mostElements, std::size_t(direct.count()));
            QCOMPARE_LE(read, kSampleElements);
            QCOMPARE(uploaded.traffic.mostElementsRead[copied.bytes.span().data],
                     std::size_t(copied.count()));
        }
        QCOMPARE_GT(mostElements, kSampleElements);  // Or a sample could be the whole.
    }
};
MAQUETTE_TEST(InteropTest)

}  // namespace maquette

#include "interop_test.moc"
