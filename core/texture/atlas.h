#pragma once

#include "core/base/image.h"
#include "core/texture/atlas_kernels.h"

namespace maquette {
struct Snapshot;
}

namespace maquette::texture {

/// Gives the pixels that are all zeros the colour of the painted ones nearby.
void fillGaps(Backend& backend, DeviceImage<Rgba8>& image);
/// Adds the page as an image of a bounded size, dark where it is not painted.
void addPagePreview(Backend& backend, Snapshot& snapshot, const char* name, const DeviceImage<Rgba8>& page);

struct VertexColor {
    int vertex = 0;
    Rgba8 color;
};

/// Lays the faces out on pages, and paints one page at a time.
class Atlas {
public:
    /// The part of one page that comes from one view.
    struct Job {
        int page = 0, view = kUnseen;
        std::vector<Vec2i> blocks;
    };

    /// What `coloring` points to must outlive it.
    Atlas(Backend& backend, const Coloring& coloring, int pageSize, int maxPages);

    /// In the order in which to `paint` them: by page, then by view.
    [[nodiscard]] const std::vector<Job>& jobs() const { return jobs_; }
    [[nodiscard]] const Layout& layout() const { return layout_; }
    /// `view` and `photo` are null for the faces that no view shows.
    void paint(const Job& job, const View* view, const DeviceImage<Rgba8>* photo);
    /// Adds the page that is being painted, as the image `atlas`.
    void addPreview(Snapshot& snapshot) const;
    /// Fills what lies between the pieces, so that a viewer's smaller copies of the page show no dark seams.
    [[nodiscard]] Image<Rgba8> finishPage();

    [[nodiscard]] const Buffer<FaceTexture>& textures() const { return textures_; }
    /// Complete once every page is finished.
    [[nodiscard]] const Buffer<Rgba8>& vertexColors() const { return vertexColors_; }
    /// The vertices that have got a colour other than white since the last call.
    [[nodiscard]] std::vector<VertexColor> takeVertexColors();

private:
    [[nodiscard]] std::vector<Piece> cutPieces(const Coloring& coloring);
    void listJobs(const std::vector<Piece>& pieces);
    void startPage(int page);

    Backend& backend_;
    Scene scene_;
    Layout layout_;
    std::vector<Job> jobs_;
    Buffer<FlatFace> flat_;
    Buffer<int> pieceOfFace_;
    Buffer<Placement> placements_;
    Buffer<CornerColors> cornerColors_;
    Buffer<FaceTexture> textures_;
    Buffer<Rgba8> vertexColors_;
    int pageIndex_ = -1;
    DeviceImage<unsigned> owners_;
    DeviceImage<Rgba8> page_;
};

}  // namespace maquette::texture
