#pragma once

#include <algorithm>

#include "core/base/setting.h"

namespace maquette {

/// Any viewer shows so many. Only the budgets of a large scene go beyond.
inline constexpr int kUsualFaces = 1'000'000;

struct SimplifyOptions {
    int maxFaces = 0;
    float maxError = 0;

    /// The most faces to leave of a mesh that has so many.
    [[nodiscard]] int budgetFor(int faces) const {
        constexpr int kMostReduction = 5;
        return maxFaces > 0 ? maxFaces : std::max(kUsualFaces, faces / kMostReduction);
    }

    [[nodiscard]] std::vector<Setting> settings() {
        return {
            integerSetting("mesh.max_faces", maxFaces, 0, 100'000'000,
                           "The finished model is simplified to at most this many faces; 0 is a million, or "
                           "a fifth of the mesh's if that is more."),
            realSetting("mesh.max_error", maxError, 0, 1,
                        "Simplifying stops, even above mesh.max_faces, before the surface moves by more than "
                        "this share of the model's size; 0 sets no bound.")};
    }
};

struct TextureOptions {
    int photoSize = 0;
    int pageSize = 4096;
    int maxPages = 0;
    float seamCost = 3;
    bool rejectOutliers = true;
    bool levelExposure = true;
    bool levelSeams = true;
    int tileAboveFaces = 2 * kUsualFaces;

    [[nodiscard]] int pageBudgetFor(int faces) const {
        constexpr int kUsualPages = 16;
        return maxPages > 0 ? maxPages : std::max(kUsualPages, faces / (kUsualFaces / kUsualPages));
    }

    [[nodiscard]] std::vector<Setting> settings() {
        return {
            integerSetting(
                "texture.photo_size", photoSize, 0, 32'768,
                "Photos are shrunk to this longest side; 0 is 1600, 3200 or 6400, by the quality."),
            integerSetting("texture.page_size", pageSize, 256, 16'384,
                           "The longest side of a page of the atlas, in pixels."),
            integerSetting("texture.max_pages", maxPages, 0, 1024,
                           "The texture is made coarser until it fits this many pages; 0 is 16, for each "
                           "million faces if there are more."),
            realSetting("texture.seam_cost", seamCost, 0, 100,
                        "Higher gives fewer seams; lower gives more faces their best photo."),
            flagSetting("texture.reject_outliers", rejectOutliers,
                        "Avoids a photo where it shows what the others do not, such as a passer-by."),
            flagSetting("texture.level_exposure", levelExposure,
                        "Evens out exposure, white balance and vignetting among the photos."),
            flagSetting("texture.level_seams", levelSeams,
                        "Spreads the step in colour at each seam over the faces around it."),
            integerSetting("texture.tile_above", tileAboveFaces, 1000, 100'000'000,
                           "A mesh with more faces is textured in parts, one for each quarter as many."),
        };
    }
};

}  // namespace maquette
