#include "ui/window/status_bar.h"

#include "core/base/listing.h"
#include "ui/text.h"
#include "ui/widgets.h"

namespace maquette {
namespace {

constexpr int kRefreshMs = 500, kNoteMs = 8000;

}  // namespace

StatusBar::StatusBar(Session& session, const QString& backendReason)
    : session_(session), memory_(makeLabel("")), transfer_(makeLabel("")) {
    setSizeGripEnabled(false);
    const Backend& backend = session.backend();
    const bool isCpu = backend.kind() == BackendKind::Cpu;
    QLabel* name =
        makeLabel(isCpu ? "CPU back end: " + backendReason : "CUDA back end: " + toQt(backend.deviceName()));
    name->setToolTip(plainTip(isCpu ? toQt(backend.deviceName()) : backendReason));
    transfer_->setAccessibleName("Interop");
    for (QLabel* label : {name, memory_, transfer_}) addPermanentWidget(label);

    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &StatusBar::refresh);
    connect(&session, &Session::told, this, [this, name](Severity severity, const QString& text) {
        constexpr int kMargin = 24;
        if (severity != Severity::Error)
            showMessage("  " + fontMetrics().elidedText(text, Qt::ElideRight, name->x() - kMargin), kNoteMs);
    });
    timer->start(kRefreshMs);
    refresh();
}

void StatusBar::refresh() {
    const bool isCpu = session_.backend().kind() == BackendKind::Cpu;
    const Transfer& transfer = session_.transfer();
    const QString failure = toQt(transfer.failure());
    memory_->setText((isCpu ? "Memory " : "GPU memory ") +
                     toQt(describeBytes(double(session_.backend().bytesInUse()))));
    transfer_->setText(transfer.usesInterop() ? "Interop active"
                       : failure.isEmpty()    ? "Plain uploads"
                                              : "Interop failed: plain uploads");
    transfer_->setToolTip(plainTip(
        transfer.usesInterop() ? "Snapshots go from CUDA to OpenGL without leaving the GPU." : failure));
    if (!failure.isEmpty() && !std::exchange(hasToldFailure_, true))
        session_.tell(Severity::Warning,
                      "CUDA cannot share memory with this display (" + failure +
                          "), so pictures pass through the host. Results are not affected.");
}

}  // namespace maquette
