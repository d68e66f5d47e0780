#pragma once

#include <map>

#include "core/refine/compare.h"
#include "core/refine/survey.h"

namespace maquette::refine {

/// Compares all pairs of photos through one state of the mesh. The mesh and the photos must outlive it.
class Comparison {
public:
    /// `iteration` picks the direction of the pairs that alternate.
    Comparison(const WorkMesh& mesh, const std::vector<RefinePhoto>& photos, const Neighbours& neighbours,
               int level, PairDirection direction, int iteration);

    [[nodiscard]] bool finished() const { return done_ == order_.size(); }
    [[nodiscard]] float progress() const { return float(done_) / float(order_.size()); }
    /// Takes photos until they have `pixels` between them, or none is left.
    void advance(std::size_t pixels);

    [[nodiscard]] const Buffer<Vec3f>& vertexNormals() const { return vertexNormals_; }
    [[nodiscard]] const Buffer<Verdict>& verdicts() const { return verdicts_; }

private:
    struct Partner {
        int photo;
        float weight;
    };

    void compare(int photo);
    DrawnView drawn(int photo);

    const WorkMesh& mesh_;
    const std::vector<RefinePhoto>& photos_;
    int level_;
    std::vector<std::vector<Partner>> partners_;
    std::vector<int> order_;
    std::vector<std::vector<int>>
        usesLeft_;  ///< For each photo, the places in the order that need it, the next last.
    std::size_t done_ = 0, capacity_ = 0;
    std::map<int, DrawnPhoto> drawings_;
    Buffer<Vec3f> vertexNormals_;
    Buffer<Vec4f> faceNormals_;
    Buffer<Verdict> verdicts_;
};

}  // namespace maquette::refine
