#include "core/markers/tags.h"

#include <apriltag/apriltag.h>
#include <apriltag/tag36h11.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <utility>

#include "core/base/error.h"
#include "core/base/planar.h"
#include "core/base/text.h"

namespace maquette {
namespace {

/// Every photo is searched at no more than this long side. Only one that shows a tag there is searched again
/// in full.
constexpr int kGlanceSide = 1024;
/// The library reads past the end of images that are smaller than its tiles.
constexpr int kLeastSide = 4 * kTagCells;
/// A second corrected bit would cost a table of 37 MB for each search, and more false tags.
constexpr int kCorrectedBits = 1;

using Family = std::unique_ptr<apriltag_family_t, decltype(&tag36h11_destroy)>;

Family makeFamily() {
    return {tag36h11_create(), tag36h11_destroy};
}

/// The mean green of each square of `shrink` pixels.
Image<std::uint8_t> greyOf(const Image<Rgba8>& image, int shrink) {
    Image<std::uint8_t> grey(image.width / shrink, image.height / shrink);
    std::vector<int> columns(image.width);
    for (int y = 0; y < grey.height; ++y) {
        std::ranges::fill(columns, 0);
        for (int row = y * shrink; row < (y + 1) * shrink; ++row) {
            const Rgba8* const pixels = &image(0, row);
            for (int x = 0, width = image.width; x < width; ++x) columns[x] += pixels[x].g;
        }
        for (int x = 0; x < grey.width; ++x) {
            int sum = 0;
            for (int column = x * shrink; column < (x + 1) * shrink; ++column) sum += columns[column];
            grey(x, y) = std::uint8_t(sum / square(shrink));
        }
    }
    return grey;
}

std::vector<TagSighting> detect(const Image<Rgba8>& image, int shrink, bool isGlance) {
    // Ink on paper differs by more even in deep shade, and fainter edges are most of the search's time.
    constexpr int kLeastContrast = 30;
    if (minOf(image.width, image.height) / shrink < kLeastSide) return {};
    Image<std::uint8_t> grey = greyOf(image, shrink);
    const Family family = makeFamily();
    const std::unique_ptr<apriltag_detector_t, decltype(&apriltag_detector_destroy)> detector(
        apriltag_detector_create(), apriltag_detector_destroy);
    apriltag_detector_add_family_bits(detector.get(), family.get(), kCorrectedBits);
    // At a glance, squares are sought at half the size, and read at the whole.
    detector->quad_decimate = isGlance ? 2 : 1;
    detector->qtp.min_white_black_diff = kLeastContrast;
    image_u8_t view{grey.width, grey.height, grey.width, grey.pixels.data()};
    const std::unique_ptr<zarray_t, decltype(&apriltag_detections_destroy)> found(
        apriltag_detector_detect(detector.get(), &view), apriltag_detections_destroy);

    std::vector<TagSighting> tags(zarray_size(found.get()));
    for (int index = 0; index < int(tags.size()); ++index) {
        apriltag_detection_t* detection = nullptr;
        zarray_get(found.get(), index, static_cast<void*>(&detection));
        tags[index].id = detection->id;
        for (int corner = 0; corner < 4; ++corner)
            tags[index].corners[corner] =
                Vec2d{detection->p[corner][0], detection->p[corner][1]}.as<float>() * float(shrink);
    }
    return tags;
}

}  // namespace

std::vector<Setting> TagSearchOptions::settings() {
    return {
        choiceSetting("markers.search", search, {"auto", "thorough", "off"},
                      "How to look for AprilTags; thorough also finds those that are under a thirtieth of "
                      "a photo's width.")};
}

Vec2f TagSighting::centre() const {
    const Vec2f first = corners[2] - corners[0], second = corners[3] - corners[1],
                gap = corners[1] - corners[0];
    return corners[0] + first * (planarCross(gap, second) / planarCross(first, second));
}

std::vector<TagSighting> findTags(const Image<Rgba8>& image, int photoWidth, TagSearch search) {
    if (search == TagSearch::Off) return {};
    const int shrink = search == TagSearch::Auto ? ceilDiv(maxOf(image.width, image.height), kGlanceSide) : 1;
    std::vector<TagSighting> found = detect(image, shrink, search == TagSearch::Auto);
    if (search == TagSearch::Auto && !found.empty()) {
        // A blurred tag may show only in the reduced image.
        const std::vector<TagSighting> rough = std::exchange(found, detect(image, 1, false));
        for (const TagSighting& tag : rough)
            if (std::ranges::count(rough, tag.id, &TagSighting::id) == 1 &&
                std::ranges::count(found, tag.id, &TagSighting::id) == 0)
                found.push_back(tag);
    }
    const auto isHidden = [&](Vec2f at) {
        return !(at.x >= 0 && at.y >= 0 && at.x < float(image.width) && at.y < float(image.height)) ||
               image(int(at.x), int(at.y)).a == 0;
    };
    std::vector<TagSighting> tags;
    for (TagSighting tag : found) {
        if (std::ranges::count(found, tag.id, &TagSighting::id) > 1 ||
            std::ranges::any_of(tag.corners, isHidden))
            continue;
        for (Vec2f& corner : tag.corners) corner *= float(photoWidth) / float(image.width);
        tags.push_back(tag);
    }
    std::ranges::sort(tags, {}, &TagSighting::id);
    return tags;
}

Image<std::uint8_t> cellsOfTag(int id) {
    const Family family = makeFamily();
    require(id >= 0 && id < int(family->ncodes), "the tag is one of the family");
    Image<std::uint8_t> cells(kTagCells, kTagCells);
    for (std::uint32_t bit = 0; bit < family->nbits; ++bit)
        if (((family->codes[id] >> (family->nbits - 1 - bit)) & 1) != 0)
            cells(int(family->bit_x[bit]), int(family->bit_y[bit])) = 255;
    return cells;
}

std::optional<int> tagNamed(const std::string& name) {
    const std::size_t digits = name.find_first_not_of(" _-", 3);
    if (!lowerCase(name).starts_with("tag") || digits == std::string::npos) return {};
    int id = 0;
    const auto [end, error] = std::from_chars(&name[digits], name.data() + name.size(), id);
    return error == std::errc() && end == name.data() + name.size() ? std::optional(id) : std::nullopt;
}

}  // namespace maquette
