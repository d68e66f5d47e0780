#include "ui/render/transfer.h"

#include <cstring>

#include "core/base/error.h"

namespace maquette {

ArrayRef arrayOf(const std::shared_ptr<const Snapshot>& snapshot, const std::string& name) {
    const SnapshotArray* array = snapshot ? snapshot->find(name) : nullptr;
    if (array == nullptr || array->bytes.empty()) return nullptr;
    return std::make_shared<DrawArray>(
        DrawArray{array->elementBytes, array->width, array->height, array->bytes.span().data,
                  array->bytes.backend()->kind() == BackendKind::Cpu, snapshot});
}

void Transfer::read(const DrawArray& array, void* host, int count) {
    if (count == 0) return;
    const std::size_t step = array.count() / count, size = array.elementBytes;
    const std::byte* source = array.bytes().data;
    if (array.isOnHost) {
        for (std::size_t i = 0; i < std::size_t(count); ++i)
            std::memcpy(static_cast<std::byte*>(host) + i * size, source + i * step * size, size);
        return;
    }
    require(uploader_ != nullptr, "a device's arrays come with its uploader");
    try {
        uploader_->read(host, source, size, count, step);
        bytesRead_ += count * size;
    } catch (const Error& error) {  // The device has failed, and its job reports that; painting must go on.
        failure_ = error.info().cause;
        std::memset(host, 0, count * size);
    }
}

std::unique_ptr<UploadTarget> Transfer::share(unsigned glBuffer) {
    try {
        return usesInterop() ? uploader_->share(glBuffer) : nullptr;
    } catch (const Error& error) {
        failure_ = error.info().cause;
        return nullptr;
    }
}

bool Transfer::write(UploadTarget& target, Span<const std::byte> source) {
    try {
        target.write(source);
        bytesShared_ += source.size;
        return true;
    } catch (const Error& error) {
        failure_ = error.info().cause;
        return false;
    }
}

}  // namespace maquette
