#include <libheif/heif.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "core/base/platform/shared_library.h"
#include "core/base/text.h"
#include "core/io/exif.h"
#include "core/io/image_codec.h"
#include "core/io/xmp.h"

namespace maquette {
namespace {

SharedLibrary loadWithPlugins() {
    SharedLibrary loaded("libheif.so.1", "HEIC photos");
    MAQUETTE_LOADED(loaded, heif_init)(nullptr);
    return loaded;
}

const SharedLibrary& library() {
    static const SharedLibrary loaded = loadWithPlugins();
    return loaded;
}

template <class T, class Release>
std::shared_ptr<T> owned(T* object, Release release) {
    return {object, release};
}

class HeifReader {
public:
    explicit HeifReader(const EncodedImage& file)
        : file_(file),
          context_(owned(MAQUETTE_LOADED(library(), heif_context_alloc)(),
                         MAQUETTE_LOADED(library(), heif_context_free))) {
        check(MAQUETTE_LOADED(library(), heif_context_read_from_memory_without_copy)(
            context_.get(), file.data(), file.bytes.size(), nullptr));
        heif_image_handle* primary = nullptr;
        check(MAQUETTE_LOADED(library(), heif_context_get_primary_image_handle)(context_.get(), &primary));
        handle_ = owned(primary, MAQUETTE_LOADED(library(), heif_image_handle_release));
        width_ = MAQUETTE_LOADED(library(), heif_image_handle_get_ispe_width)(primary);
        height_ = MAQUETTE_LOADED(library(), heif_image_handle_get_ispe_height)(primary);
        file.checkSize(width_, height_);
    }

    [[nodiscard]] PhotoInfo info() const {
        const bool hasAlpha =
            MAQUETTE_LOADED(library(), heif_image_handle_has_alpha_channel)(handle_.get()) != 0;
        PhotoInfo result{.format = PhotoFormat::Heif,
                         .width = width_,
                         .height = height_,
                         .channels = hasAlpha ? 4 : 3,
                         .bitsPerChannel = MAQUETTE_LOADED(
                             library(), heif_image_handle_get_luma_bits_per_pixel)(handle_.get())};
        applyExif(ExifTags(exifBlock()), result);
        applyXmp(metadata("mime"), result);
        return result;
    }

    [[nodiscard]] Image<Rgba8> pixels() const {
        const auto options = owned(MAQUETTE_LOADED(library(), heif_decoding_options_alloc)(),
                                   MAQUETTE_LOADED(library(), heif_decoding_options_free));
        options->ignore_transformations = 1;
        options->convert_hdr_to_8bit = 1;
        heif_image* decoded = nullptr;
        check(MAQUETTE_LOADED(library(), heif_decode_image)(handle_.get(), &decoded, heif_colorspace_RGB,
                                                            heif_chroma_interleaved_RGBA, options.get()));
        const auto owner = owned(decoded, MAQUETTE_LOADED(library(), heif_image_release));
        constexpr heif_channel kAll = heif_channel_interleaved;
        int pitch = 0;
        const std::uint8_t* rows =
            MAQUETTE_LOADED(library(), heif_image_get_plane_readonly)(decoded, kAll, &pitch);
        if (rows == nullptr || MAQUETTE_LOADED(library(), heif_image_get_width)(decoded, kAll) < width_ ||
            MAQUETTE_LOADED(library(), heif_image_get_height)(decoded, kAll) < height_)
            file_.reject("the HEIC is smaller than its header says");
        Image<Rgba8> image(width_, height_);
        for (int y = 0; y < height_; ++y)
            std::memcpy(&image(0, y).r, rows + std::ptrdiff_t{y} * pitch, width_ * sizeof(Rgba8));
        alphaToMask(image);
        return image;
    }

private:
    void check(const heif_error& error) const {
        if (error.code != heif_error_Ok)
            file_.reject("the HEIC is damaged, or libheif lacks its decoder (" +
                         std::string(trimmed(error.message)) + ")");
    }

    [[nodiscard]] std::string metadata(const char* type) const {
        heif_item_id id = 0;
        if (MAQUETTE_LOADED(library(), heif_image_handle_get_list_of_metadata_block_IDs)(handle_.get(), type,
                                                                                         &id, 1) < 1)
            return {};
        std::string block(MAQUETTE_LOADED(library(), heif_image_handle_get_metadata_size)(handle_.get(), id),
                          '\0');
        if (block.empty()) return {};
        check(MAQUETTE_LOADED(library(), heif_image_handle_get_metadata)(handle_.get(), id, block.data()));
        return block;
    }

    [[nodiscard]] std::string exifBlock() const {
        const std::string block = metadata("Exif");
        if (block.size() < 4) return {};
        std::size_t skipped = 0;  // The first four bytes say how far after them the TIFF structure starts.
        for (int i = 0; i < 4; ++i) skipped = skipped << 8 | std::uint8_t(block[i]);
        return block.substr(std::min(4 + skipped, block.size()));
    }

    const EncodedImage& file_;
    std::shared_ptr<heif_context> context_;
    std::shared_ptr<heif_image_handle> handle_;
    int width_ = 0, height_ = 0;
};

}  // namespace

bool isHeif(std::string_view bytes) {
    if (bytes.size() < 12 || bytes.substr(4, 4) != "ftyp") return false;
    const std::string_view brand = bytes.substr(8, 4);
    return brand == "heic" || brand == "heix" || brand == "mif1" || brand == "avif";
}

PhotoInfo parseHeifInfo(const EncodedImage& file) {
    return HeifReader(file).info();
}

Image<Rgba8> decodeHeif(const EncodedImage& file, int) {
    return HeifReader(file).pixels();
}

}  // namespace maquette
