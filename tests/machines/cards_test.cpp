#include "core/base/error.h"
#include "core/base/platform/shared_library.h"
#include "core/project/lease.h"
#include "tests/machines/mock_machine.h"
#include "tests/support/test.h"

#ifdef MAQUETTE_WITH_CUDA
#include "gpu/runtime/cuda_backend.h"
#include "gpu/runtime/failures.h"
#endif

namespace maquette {

class CardsTest : public QObject {
    Q_OBJECT

    test::MockMachine machine_;
    /// Claims on cards hold for the whole machine, where other tests may run.
    const QString uuid_ = "GPU-" + QString::number(QCoreApplication::applicationPid()) + '-';
    const QString oldDriver_ = "LD_LIBRARY_PATH=" + QCoreApplication::applicationDirPath() + "/old-driver";

    template <class Call>
    static QString messageOf(const Call& call) try {
        call();
        return {};
    } catch (const Error& error) {
        return error.what();
    }

private slots:
    void initTestCase() {
        QCOMPARE(machine_.run("demo demo --count 2 --width 64 --backend cpu").status, 0);
        QCOMPARE(machine_.run("new p demo/images").status, 0);
    }

    void init() {
        machine_.install("nvidia-smi",
                         QString("echo '%1a, 6.1, GTX 1080\n%1b, 8.9, RTX 4090\n%1c, 8.6, RTX 3060'")
                             .arg(uuid_)
                             .toStdString());
    }

    void aCardThatCannotBeHadIsRefused() {
        const test::Outcome absent = machine_.run("run p --device 3");
        QCOMPARE(absent.status, 2);
        QCOMPARE(absent.errorCode(), "no_gpu");
        QVERIFY2(absent.messages.contains("Give 1 (RTX 4090) or 2 (RTX 3060)."), qPrintable(absent.messages));
        QVERIFY(machine_.run("run p --device 0").messages.contains("GTX 1080 has compute capability 6.1"));
        QVERIFY(
            machine_.run("run p --device 1", {"CUDA_VISIBLE_DEVICES=2"}).messages.contains("no such card"));
        QVERIFY(
            machine_.run("run p --device 0", {"CUDA_VISIBLE_DEVICES=-1"}).messages.contains("Leave it out"));
        for (const QString options : {"--device -1", "--device one", "--device 1 --backend cpu"})
            QCOMPARE(machine_.run("run p " + options).errorCode(), "usage");
    }

    void theWindowRefusesItToo() {
        if (!QFile::exists(QCoreApplication::applicationDirPath() + "/maquette-gui")) QSKIP("No window");
        const test::Outcome absent = machine_.start("--device 3 open p --json")->finish();
        QCOMPARE(absent.errorCode(), "no_gpu");
        QVERIFY(absent.messages.contains("1 (RTX 4090)"));
        QCOMPARE(machine_.run("open p --device 1 --backend cpu").errorCode(), "usage");
    }

    void shardsOfOneMachineTakeACardEach() {
        std::vector<std::unique_ptr<test::Program>> shards;
        QStringList taken;
        {
            const Lease obstacle(machine_ / "p", Lease::Purpose::Edit);  // It keeps them all alive.
            for (const QString shard : {"1/8", "3/8", "5/8", "7/8"}) {
                shards.push_back(machine_.start("run p --until features --shard " + shard, {oldDriver_}));
                QProcess& process = shards.back()->process();
                process.setReadChannel(QProcess::StandardError);
                QVERIFY(process.waitForReadyRead());
                taken << QString(process.readLine()).trimmed().remove("This shard takes ");
            }
        }
        QCOMPARE(taken.join(' '), "card 1. card 2. card 1. card 2.");
        for (const auto& shard : shards) QCOMPARE(shard->finish().status, 0);
        QVERIFY(
            machine_.run("run p --until features --shard 2/8", {oldDriver_}).messages.contains("card 1."));
    }

    void aCardThatStaysIdleIsAWarning() {
        const auto warns = [&](const QString& options, const QStringList& variables = {}) {
            return machine_.run("run p --until features" + options, variables + QStringList{oldDriver_})
                .column("warnings", "code")
                .contains("card_unused");
        };
        QVERIFY(warns(""));
        QVERIFY(!warns(" --backend cpu"));
        QVERIFY(!warns("", {"CUDA_VISIBLE_DEVICES="}));
        machine_.install("nvidia-smi", "echo 'GPU-a, 6.1, GTX 1080'");
        QVERIFY(!warns(""));
        machine_.install("nvidia-smi", "echo 'No devices were found'; exit 6");
        QVERIFY(!warns(""));
    }

    void theDriverIsShownTheChosenCardAlone() {
#ifdef MAQUETTE_WITH_CUDA
        const auto messages = [&](const QString& number, const QStringList& variables = {}) {
            return machine_.run("run p --device " + number, variables + QStringList{oldDriver_}).messages;
        };
        QVERIFY(messages("2").contains("shown: " + uuid_ + "c."));
        QVERIFY(messages("1", {"CUDA_VISIBLE_DEVICES=4,7"}).contains("shown: 7."));
        machine_.install("nvidia-smi", "exit 127");
        QVERIFY(messages("5").contains("shown: 5."));
#else
        QSKIP("No CUDA");
#endif
    }

    void anOldDriverIsToldWhichIsNeeded() {
#ifdef MAQUETTE_WITH_CUDA
        const test::Outcome refused = machine_.run("run p --device 1", {oldDriver_});
        QCOMPARE(refused.errorCode(), "no_gpu");
        QVERIFY2(refused.messages.contains("runs only CUDA 11.4"), qPrintable(refused.messages));
        if (CUDART_VERSION < 14000)
            QVERIFY(refused.messages.contains(CUDART_VERSION < 13000 ? "driver 525 or" : "driver 580 or"));
#else
        QSKIP("No CUDA");
#endif
    }

    void aBrokenLibraryIsNotCalledMissing() {
        const auto loading = [&](const char* name) {
            return messageOf([&] { SharedLibrary(machine_ / name, "this"); });
        };
        writeFile(machine_ / "broken.so", "no library");
        QVERIFY(loading("broken.so").contains("does not load"));
        QVERIFY(loading("absent.so").contains("is not installed"));
    }

    void failuresHaveRemediesThatCanWork() {
#ifdef MAQUETTE_WITH_CUDA
        const auto after = [](cudaError_t status) {
            return messageOf([&] { checkCuda(status, "a kernel"); });
        };
        for (const cudaError_t lasting :
             {cudaErrorLaunchTimeout, cudaErrorIllegalAddress, cudaErrorLaunchFailure})
            QVERIFY(after(lasting).contains("Restart Maquette"));
        QVERIFY(after(cudaErrorInvalidValue).contains("Run it again"));
        const auto starting = [](int major, int minor, cudaError_t status) {
            cudaDeviceProp card{};
            card.major = major;
            card.minor = minor;
            return messageOf([&] { requireCodeFor(card, status); });
        };
        QCOMPARE(starting(8, 9, cudaSuccess), "");
        QVERIFY(starting(8, 9, cudaErrorNoKernelImageForDevice).contains("CUDAARCHS=89"));
        QVERIFY(starting(8, 0, cudaErrorUnsupportedPtxVersion).contains("only a driver for CUDA"));
        QVERIFY(starting(6, 1, cudaErrorNoKernelImageForDevice).contains("7.5 is needed"));
        QVERIFY(starting(9, 0, cudaErrorDevicesUnavailable).contains("Close other programs"));
#else
        QSKIP("No CUDA");
#endif
    }
};
MAQUETTE_TEST(CardsTest)

}  // namespace maquette

#include "cards_test.moc"
