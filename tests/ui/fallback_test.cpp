#include <QLabel>
#include <QListWidget>
#include <QOpenGLContext>
#include <QOpenGLFunctions>
#include <cstring>

#include "app/uploaders.h"
#include "tests/ui/workbench.h"
#include "ui/model/model_view.h"

namespace maquette {
namespace {

/// Stands in for a device whose memory is the host's, and that loses the display after some writes.
class FlakyUploader final : public Uploader {
public:
    explicit FlakyUploader(int writes) : writesLeft_(writes) {}

    std::unique_ptr<UploadTarget> share(unsigned glBuffer) override {
        check();
        return std::make_unique<Target>(*this, glBuffer);
    }
    void read(void* host, const std::byte* source, std::size_t elementBytes, std::size_t count,
              std::size_t step) override {
        for (std::size_t i = 0; i < count; ++i)
            std::memcpy(static_cast<std::byte*>(host) + i * elementBytes, source + i * step * elementBytes,
                        elementBytes);
    }

private:
    struct Target final : UploadTarget {
        Target(FlakyUploader& uploader, unsigned glBuffer) : owner(uploader), buffer(glBuffer) {}
        void write(Span<const std::byte> source) override {
            owner.check();
            --owner.writesLeft_;
            QOpenGLFunctions& gl = *QOpenGLContext::currentContext()->functions();
            gl.glBindBuffer(GL_COPY_READ_BUFFER, buffer);
            gl.glBufferSubData(GL_COPY_READ_BUFFER, 0, GLsizeiptr(source.size), source.data);
        }
        FlakyUploader& owner;
        unsigned buffer;
    };

    void check() const {
        if (writesLeft_ == 0) throw Error({.code = "gpu", .cause = "another GPU drives the display"});
    }

    int writesLeft_;
};

/// The real uploader, given a buffer that does not exist, so that the driver itself refuses.
class MisledUploader final : public Uploader {
public:
    explicit MisledUploader(std::unique_ptr<Uploader> real) : real_(std::move(real)) {}

    std::unique_ptr<UploadTarget> share(unsigned glBuffer) override {
        return real_->share(glBuffer + 100'000);
    }
    void read(void* host, const std::byte* source, std::size_t elementBytes, std::size_t count,
              std::size_t step) override {
        real_->read(host, source, elementBytes, count, step);
    }

private:
    std::unique_ptr<Uploader> real_;
};

}  // namespace

using test::shown;
using test::Workbench;

class FallbackTest : public QObject {
    Q_OBJECT

    /// The cloud, with its arrays taken for a device's if there is an uploader.
    static QImage drawCloud(Workbench& bench) {
        bench.openFinished();
        bench.showView("cloud");
        auto layer = dynamic_cast<const PointsLayer&>(*bench.viewport().layer(ModelView::kPoints));
        for (ArrayRef* array : {&layer.positions.array, &layer.paint.colors.array}) {
            auto copy = std::make_shared<DrawArray>(**array);
            const auto bytes =
                std::make_shared<Buffer<std::byte>>(bench.session.backend(), copy->bytes().size);
            bench.session.backend().copy(bytes->span().data, copy->data, bytes->size());
            *copy = {copy->elementBytes,
                     copy->width,
                     1,
                     bytes->span().data,
                     !bench.transfer.usesInterop() && bench.transfer.failure().empty(),
                     bytes};
            *array = copy;
        }
        bench.session.backend().synchronize();
        bench.viewport().setLayer(ModelView::kPoints, layer);
        return bench.viewport().grabFramebuffer();
    }

    static void expectFallback(Workbench& bench) {
        QTRY_COMPARE(shown<QLabel>("Interop").text(), "Interop failed: plain uploads");
        QCOMPARE(shown<QListWidget>("Messages").findItems("pass through the host", Qt::MatchContains).size(),
                 1);
        QCOMPARE(bench.errors, QStringList());
    }

    QImage plain_;

private slots:
    void initTestCase() {
        Workbench bench;
        plain_ = drawCloud(bench);
        QVERIFY(test::drawnShare(plain_) > 0.02);
        QCOMPARE(shown<QLabel>("Interop").text(), "Plain uploads");
        QVERIFY(test::labelsOf(bench.window).contains("CPU back end: it was asked for"));
    }

    void aWorkingUploaderIsNamed() {
        Workbench bench(test::cpu(), std::make_unique<FlakyUploader>(1000));
        QCOMPARE(test::changedShare(drawCloud(bench), plain_), 0.0);
        QVERIFY(bench.transfer.bytesShared() > 0);
        QCOMPARE(shown<QLabel>("Interop").text(), "Interop active");
    }

    void uploadsTakeOverFromAFailingUploader() {
        for (const int writes : {0, 1}) {
            Workbench bench(test::cpu(), std::make_unique<FlakyUploader>(writes));
            QCOMPARE(test::changedShare(drawCloud(bench), plain_), 0.0);
            expectFallback(bench);
        }
    }

    void uploadsTakeOverWhenCudaRefuses() {
        Backend* cuda = test::backendNamed("cuda");
        if (cuda == nullptr) QSKIP("No CUDA device");
        Workbench bench(*cuda, std::make_unique<MisledUploader>(uploaderFor(*cuda)));
        QCOMPARE(test::changedShare(drawCloud(bench), plain_), 0.0);
        expectFallback(bench);
        QCOMPARE(bench.transfer.bytesShared(), 0U);
        QVERIFY(test::labelsOf(bench.window).contains("GPU memory"));
        bench.session.run({.targets = {"cloud"}, .replay = true});
        bench.settle();
        QCOMPARE(bench.errors, QStringList());
    }
};

MAQUETTE_TEST(FallbackTest)

}  // namespace maquette

#include "fallback_test.moc"
