// Smaller copies of photos and masks.
#include <algorithm>
#include <array>
#include <numeric>

#include "core/io/image_file.h"
#include "core/io/mask_file.h"
#include "core/project/sorting.h"

namespace maquette::sorting {
namespace {

namespace fs = std::filesystem;

/// A folder, and how the names in it end. Its files are all copies, or none is.
using Shelf = std::pair<fs::path, std::string_view>;

constexpr std::array<std::string_view, 10> kCopySuffixes{"_small",     "-small",     "_thumb",   "-thumb",
                                                         "_thumbnail", "-thumbnail", "_preview", "-preview",
                                                         "_resized",   "-resized"};

/// The mean brightness in each cell of a coarse grid, less that of all, with a length of 1.
std::vector<double> signatureOf(const fs::path& file) {
    constexpr int kCells = 40;
    const Image<Rgba8> image = readPhoto(file, 8 * kCells);
    std::vector<double> cells(std::size_t{kCells} * kCells), counts(cells.size(), 1e-9);
    for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x) {
            const int cell =
                int((y + 0.5) * kCells / image.height) * kCells + int((x + 0.5) * kCells / image.width);
            cells[cell] += luma(image(x, y));
            ++counts[cell];
        }
    }
    double mean = 0, energy = 1e-9;
    for (std::size_t i = 0; i < cells.size(); ++i) mean += (cells[i] /= counts[i]) / double(cells.size());
    for (double& cell : cells) energy += square(cell -= mean);
    for (double& cell : cells) cell /= std::sqrt(energy);
    return cells;
}

bool showOnePicture(const File& a, const File& b) try {
    // Copies lie above 0.99, and neighbouring frames of a video below this.
    constexpr double kLeastCorrelation = 0.98;
    const std::vector<double> first = signatureOf(a.path), second = signatureOf(b.path);
    return std::inner_product(first.begin(), first.end(), second.begin(), 0.0) >= kLeastCorrelation;
} catch (const Error&) {
    return false;
}

/// As Nerfstudio's "images_4" is beside "images".
bool isNumberedAfter(const fs::path& folder, const fs::path& original) {
    const std::string prefix = original.string() + '_';
    return folder.string().starts_with(prefix) &&
           folder.string().find_first_not_of("0123456789", prefix.size()) == std::string::npos;
}

bool isCopy(File& small, File& large) {
    constexpr double kLargestShare = 0.9;
    readHeaders({&small, &large});
    const Vec2i size = small.size(), whole = large.size();
    if (size.x == 0 || size.x > kLargestShare * whole.x || !haveOneShape(size, whole)) return false;
    // Cameras of a rig may be numbered so too, but their sizes are not in that ratio.
    const std::string folder = small.path.parent_path();
    const std::string ratio = '_' + std::to_string(std::lround(double(whole.x) / size.x));
    return (isNumberedAfter(folder, large.path.parent_path()) && folder.ends_with(ratio)) ||
           showOnePicture(small, large);
}

}  // namespace

void sortReduced(Pool& pool) {
    std::map<Shelf, std::map<std::string, File*>> shelves;
    for (File* photo : pool.with(Role::Photo)) {
        std::string stem = photo->stem;
        const std::string_view suffix = takeSuffix(stem, kCopySuffixes);
        shelves[{photo->path.parent_path(), suffix}].try_emplace(stem, photo);
    }
    std::multimap<std::string, const Shelf*> shelvesWithStem;
    for (const auto& [shelf, files] : shelves)
        for (const auto& [stem, file] : files) shelvesWithStem.emplace(stem, &shelf);

    std::set<Shelf> reduced;
    for (const auto& [shelf, files] : shelves) {
        // One pair speaks for two shelves. It is taken from the middle, since a first frame may be black.
        std::map<Shelf, std::vector<std::string>> shared;
        for (const auto& [stem, file] : files)
            for (auto [other, end] = shelvesWithStem.equal_range(stem); other != end; ++other)
                if (*other->second != shelf) shared[*other->second].push_back(stem);
        for (const auto& [other, stems] : shared) {
            const std::string& stem = stems[stems.size() / 2];
            if (2 * stems.size() < files.size() || !isCopy(*files.at(stem), *shelves.at(other).at(stem)))
                continue;
            reduced.insert(shelf);
            break;
        }
    }
    for (File* photo : pool.with(Role::Photo))
        if (std::string stem = photo->stem;
            reduced.contains({photo->path.parent_path(), takeSuffix(stem, kCopySuffixes)}))
            photo->become(Role::Reduced);
}

}  // namespace maquette::sorting
