#pragma once

#include "core/base/shelved_image.h"
#include "core/pipeline/graph/context.h"
#include "core/pipeline/photos/read_ahead.h"

namespace maquette {

/// How a stage wants each of its photos. The functions take the photo's place in `photos`.
struct PhotoFit {
    std::vector<Photo> photos;
    std::function<Vec2i(int)> size;       ///< Of the fitted image, at most.
    std::function<int(int)> minLongSide;  ///< Of the decoded one.
    std::function<DeviceImage<Rgba8>(int, DeviceImage<Rgba8> decoded)> fit;
};

/// Undistorts each photo to `cameraOf(photo)`; see core/stereo/undistort.h. `posed` must outlive it.
[[nodiscard]] PhotoFit undistorting(const PosedPhotos& posed,
                                    const std::function<Pinhole(int photo)>& cameraOf);

/// Fitted photos in the back end's memory, read ahead in `order`. A view is cut from its photo before it is
/// fitted.
class FittedPhotos {
public:
    FittedPhotos(Backend& backend, PhotoService& service, PhotoFit fit, std::vector<int> order);

    [[nodiscard]] DeviceImage<Rgba8> take(int photo, const std::function<bool(int)>& isWanted = {});
    [[nodiscard]] Vec2i sizeOf(int photo) const { return fit_.size(photo); }

private:
    Backend& backend_;
    PhotoFit fit_;
    ReadAhead<SentPixels> decoded_;
};

/// What a stage has made from its photos, kept in the back end's memory while there is room. If there is
/// none for all, the fitted photos wait on its shelf.
template <class T = DeviceImage<Rgba8>>
class PreparedPhotos {
public:
    using Make = std::function<T(int photo, DeviceImage<Rgba8> fitted)>;

    PreparedPhotos(
        const StageContext& context, PhotoFit fit, const std::vector<int>& order,
        Make make = [](int, DeviceImage<Rgba8> fitted) { return fitted; })
        : fitted_(context.backend(), context.photoService(), std::move(fit), order),
          make_(std::move(make)),
          count_(order.size()),
          budgetBytes_(context.backend().bytesFree() / 4) {}

    [[nodiscard]] std::shared_ptr<const T> get(int photo) {
        if (!entries_.contains(photo)) prepare(photo);
        Entry& entry = entries_.at(photo);
        entry.lastUse = ++clock_;
        return entry.value;
    }

private:
    /// An upper bound for what stages make of a photo.
    static constexpr std::size_t kBytesPerPixel = std::is_same_v<T, DeviceImage<Rgba8>> ? sizeof(Rgba8) : 12;

    struct Entry {
        std::shared_ptr<const T> value;
        std::size_t lastUse = 0;
    };

    void prepare(int photo) {
        const Vec2i size = fitted_.sizeOf(photo);
        const std::size_t capacity = maxOf<std::size_t>(1, budgetBytes_ / (kBytesPerPixel * size.x * size.y));
        const auto staler = [](const auto& a, const auto& b) { return a.second.lastUse < b.second.lastUse; };
        while (entries_.size() >= capacity)
            entries_.erase(std::min_element(entries_.begin(), entries_.end(), staler));

        const auto isWanted = [this](int other) {
            return !entries_.contains(other) && !shelf_.contains(other);
        };
        DeviceImage<Rgba8> image = isWanted(photo) ? fitted_.take(photo, isWanted) : shelf_.at(photo).fetch();
        if (isWanted(photo) && capacity < count_)
            if (auto copy = ShelvedImage<Rgba8>::of(image)) shelf_.emplace(photo, std::move(*copy));
        entries_[photo].value = std::make_shared<const T>(make_(photo, std::move(image)));
    }

    FittedPhotos fitted_;
    Make make_;
    std::size_t count_, budgetBytes_;
    std::map<int, Entry> entries_;
    std::map<int, ShelvedImage<Rgba8>> shelf_;
    std::size_t clock_ = 0;
};

}  // namespace maquette
