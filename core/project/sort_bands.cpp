// The further bands of multispectral and thermal cameras.
#include <algorithm>
#include <array>

#include "core/io/file.h"
#include "core/project/photo_search.h"
#include "core/project/sorting.h"

namespace maquette::sorting {
namespace {

/// Green comes first: it is the sharpest, and the most like a photo.
constexpr std::array<std::string_view, 17> kBandSuffixes{
    "_ms_g", "_gre",     "_green", "_g",    "_ms_r", "_ms_re", "_ms_nir",  "_ms_b", "_red",
    "_reg",  "_rededge", "_nir",   "_blue", "_ir",   "_lwir",  "_thermal", "_t"};
/// MicaSense numbers its bands from blue; the second is green.
constexpr std::array<std::string_view, 11> kBandNumbers{"_2", "_1", "_3", "_4",  "_5", "_6",
                                                        "_7", "_8", "_9", "_10", "_11"};

template <std::size_t Count>
std::size_t rankIn(const std::array<std::string_view, Count>& suffixes, const File& file) {
    return std::ranges::find_if(suffixes,
                                [&](std::string_view suffix) { return file.stem.ends_with(suffix); }) -
           suffixes.begin();
}

bool isDeepGrey(const File* file) {
    return file->info && file->info->channels == 1 && file->info->bitsPerChannel >= 16;
}

/// DJI saves a thermal picture in false colours beside each wide, visible or zoomed one.
void sortFalseColors(Pool& pool) {
    constexpr std::array<std::string_view, 4> kVisible{"_w", "_v", "_z", "_d"};
    Files photos = pool.with(Role::Photo);
    std::erase_if(photos, [](const File* photo) { return !photo->stem.starts_with("dji_"); });
    if (std::ranges::none_of(photos,
                             [&](const File* photo) { return rankIn(kVisible, *photo) < kVisible.size(); }))
        return;
    for (File* photo : photos)
        if (photo->stem.ends_with("_t"))
            photo->become(Role::Band, "It is thermal, and lies beside photos in colour.");
}

/// Of each station's bands, one is the photo. Numbers tell bands only if they were taken at one moment.
template <std::size_t Count>
void keepOneBand(const Files& grey, const std::array<std::string_view, Count>& suffixes, bool needsTimes) {
    constexpr double kOneMomentS = 0.2;
    std::map<std::pair<std::filesystem::path, std::string>, Files> stations;
    for (File* file : grey)
        if (std::string stem = file->stem; !takeSuffix(stem, suffixes).empty())
            stations[{file->path.parent_path(), stem}].push_back(file);
    for (auto& [key, bands] : stations) {
        std::ranges::stable_sort(bands, {}, [&](const File* file) { return rankIn(suffixes, *file); });
        const std::optional<double> moment = bands[0]->info->timeS;
        if (needsTimes && !std::ranges::all_of(bands, [&](const File* file) {
                return moment && file->info->timeS && std::abs(*file->info->timeS - *moment) < kOneMomentS;
            }))
            continue;
        for (std::size_t i = 1; i < bands.size(); ++i)
            bands[i]->become(Role::Band, "Another band of that moment is the photo.");
    }
}

}  // namespace

void sortBands(Pool& pool) {
    sortFalseColors(pool);
    const Files photos = pool.with(Role::Photo);
    Files grey;
    std::ranges::copy_if(photos, std::back_inserter(grey), [](const File* photo) {
        const std::string extension = extensionOf(photo->path);
        return extension == ".tif" || extension == ".tiff" || extension == ".png";
    });
    readHeaders(grey);
    std::erase_if(grey, [](const File* file) { return !isDeepGrey(file); });
    const std::size_t others = photos.size() - grey.size();
    // With fewer, those are snapshots or thumbnails beside the capture of a grey camera.
    if (others < kFewestOfACapture || others * kBandNumbers.size() < grey.size()) {
        keepOneBand(grey, kBandSuffixes, false);
        keepOneBand(grey, kBandNumbers, true);
        return;
    }
    std::erase_if(grey, [](const File* file) { return file->isRuled; });
    for (File* file : grey)
        file->become(Role::Band, "It is grey, in 16 bits, and lies beside photos in colour.");
    if (grey.size() > others && grey.size() % others == 0) return;  // As many for each photo.
    std::erase_if(grey, [](const File* file) { return rankIn(kBandSuffixes, *file) < kBandSuffixes.size(); });
    pool.doubt(grey,
               "The grey 16-bit images {} are taken for further bands of the photos in colour, and are "
               "passed over. If they are photos, give them the role \"photo\".");
}

}  // namespace maquette::sorting
