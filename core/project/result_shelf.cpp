#include "core/project/result_shelf.h"

namespace maquette {
namespace {

/// By way of the card, since a copy within main memory would wait for the whole queue.
void copyFromHost(Backend& backend, char* target, std::string_view bytes) {
    Buffer<char> onCard(backend, bytes.size());
    backend.upload(onCard.span().data, bytes.data(), bytes.size());
    backend.copy(target, onCard.span().data, bytes.size());
}

}  // namespace

Archive ResultShelf::Item::reader(Backend& backend, int format) const {
    awaitBytes();
    return {{bytes.get(), size}, backend, format, Archive::Place::Aside};
}

void ResultShelf::put(const std::string& name, const std::string& checksum, const Archive::Encode& encode) {
    std::size_t size = 0;
    Archive::write(encode, [&size](const Stretch& stretch) { size += stretch.bytes; });
    char* target = reserve(name, checksum, size);
    if (target == nullptr) return;
    Archive::write(encode, [&](const Stretch& stretch) {
        if (stretch.backend != nullptr)
            backend_.copy(target, stretch.start, stretch.bytes);
        else
            copyFromHost(backend_, target, {stretch.start, stretch.bytes});
        target += stretch.bytes;
    });
    items_.at(name).awaitBytes = backend_.mark();
}

void ResultShelf::put(const std::string& name, const std::string& checksum, std::string_view bytes) {
    char* const target = reserve(name, checksum, bytes.size());
    if (target == nullptr) return;
    copyFromHost(backend_, target, bytes);
    items_.at(name).awaitBytes = backend_.mark();
}

char* ResultShelf::reserve(const std::string& name, const std::string& checksum, std::size_t size) {
    if (find(name)) return nullptr;
    void* memory = backend_.allocateAside(size);
    for (; memory == nullptr && !byUse_.empty(); memory = backend_.allocateAside(size))
        remove(std::string(byUse_.begin()->second));
    if (memory == nullptr) return nullptr;
    const std::shared_ptr<char> bytes(static_cast<char*>(memory),
                                      [&backend = backend_, size](char* own) { backend.release(own, size); });
    items_[name] = {checksum, bytes, size, {}, ++clock_};
    byUse_[clock_] = name;
    return bytes.get();
}

std::optional<ResultShelf::Item> ResultShelf::find(const std::string& name) {
    const auto item = items_.find(name);
    if (item == items_.end()) return {};
    byUse_.erase(std::exchange(item->second.lastUse, ++clock_));
    byUse_[clock_] = name;
    return item->second;
}

void ResultShelf::remove(const std::string& name) {
    if (const auto item = items_.extract(name)) byUse_.erase(item.mapped().lastUse);
}

void ResultShelf::clear() {
    items_.clear();
    byUse_.clear();
}

}  // namespace maquette
