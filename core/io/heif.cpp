#include <libexif/exif-tag.h>
#include <libheif/heif.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "core/base/error.h"
#include "core/base/platform/shared_library.h"
#include "core/base/text.h"
#include "core/io/color_profile.h"
#include "core/io/exif.h"
#include "core/io/heif_boxes.h"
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
    explicit HeifReader(const EncodedImage& file) : file_(file) {
        if (open(file.bytes).code != heif_error_Ok) {
            mended_ = withPlainReferences(file.bytes);
            check(open(mended_));
        }
        heif_image_handle* primary = nullptr;
        check(MAQUETTE_LOADED(library(), heif_context_get_primary_image_handle)(context_.get(), &primary));
        handle_ = owned(primary, MAQUETTE_LOADED(library(), heif_image_handle_release));
        const Vec2i stored{MAQUETTE_LOADED(library(), heif_image_handle_get_ispe_width)(primary),
                           MAQUETTE_LOADED(library(), heif_image_handle_get_ispe_height)(primary)};
        file.checkSize(stored.x, stored.y);
        view_ = heifViewOf(file.bytes, stored);
    }

    [[nodiscard]] PhotoInfo info() const {
        const bool hasAlpha =
            MAQUETTE_LOADED(library(), heif_image_handle_has_alpha_channel)(handle_.get()) != 0;
        PhotoInfo result{.format = PhotoFormat::Heif,
                         .width = view_.size.x,
                         .height = view_.size.y,
                         .channels = hasAlpha ? 4 : 3,
                         .bitsPerChannel = MAQUETTE_LOADED(
                             library(), heif_image_handle_get_luma_bits_per_pixel)(handle_.get())};
        ExifTags tags(exifBlock());
        // The boxes decide, and the tag is only a note. Some phones write nothing but the note.
        if (view_.orientation) tags.setNumber(ExifTags::Main, EXIF_TAG_ORIENTATION, *view_.orientation);
        applyExif(tags, result);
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
        const Vec2i end = view_.corner + view_.size;
        if (rows == nullptr || MAQUETTE_LOADED(library(), heif_image_get_width)(decoded, kAll) < end.x ||
            MAQUETTE_LOADED(library(), heif_image_get_height)(decoded, kAll) < end.y)
            file_.reject("the HEIC is smaller than its header says");
        Image<Rgba8> image(view_.size.x, view_.size.y);
        for (int y = 0; y < image.height; ++y)
            std::memcpy(&image(0, y).r,
                        rows + std::ptrdiff_t{view_.corner.y + y} * pitch + view_.corner.x * sizeof(Rgba8),
                        image.width * sizeof(Rgba8));
        alphaToMask(image);
        file_.applyProfile(iccProfile(), image);
        return image;
    }

private:
    heif_error open(std::string_view bytes) {
        context_ = owned(MAQUETTE_LOADED(library(), heif_context_alloc)(),
                         MAQUETTE_LOADED(library(), heif_context_free));
        return MAQUETTE_LOADED(library(), heif_context_read_from_memory_without_copy)(
            context_.get(), bytes.data(), bytes.size(), nullptr);
    }

    void check(const heif_error& error) const {
        constexpr std::uint32_t kReadsCurrentPhones = 0x01120000;  // Release 1.18.
        if (error.code == heif_error_Ok) return;
        const std::string message(trimmed(error.message));
        // The brand of a photo with an HDR version.
        if (file_.bytes.substr(0, 64).find("tmap") != std::string_view::npos &&
            MAQUETTE_LOADED(library(), heif_get_version_number)() < kReadsCurrentPhones)
            throw Error(
                {.code = "missing_library",
                 .subject = file_.name,
                 .cause = "the installed libheif is too old for this phone's photos (" + message + ")",
                 .remedy = "Install release 1.18 or later (on Debian 12: sudo apt install -t "
                           "bookworm-backports libheif1), or save the photos as JPEG.",
                 .fault = Fault::Job});
        file_.reject("the HEIC is damaged, or libheif lacks its decoder (" + message + ")");
    }

    [[nodiscard]] std::string iccProfile() const {
        std::string profile(
            MAQUETTE_LOADED(library(), heif_image_handle_get_raw_color_profile_size)(handle_.get()), '\0');
        if (!profile.empty()) {
            check(MAQUETTE_LOADED(library(), heif_image_handle_get_raw_color_profile)(handle_.get(),
                                                                                      profile.data()));
            return profile;
        }
        heif_color_profile_nclx* codes = nullptr;
        if (MAQUETTE_LOADED(library(), heif_image_handle_get_nclx_color_profile)(handle_.get(), &codes)
                .code != heif_error_Ok)
            return {};
        const auto owner = owned(codes, MAQUETTE_LOADED(library(), heif_nclx_color_profile_free));
        switch (codes->color_primaries) {
        case heif_color_primaries_SMPTE_EG_432_1: return iccProfileOf(NamedSpace::DisplayP3);
        case heif_color_primaries_ITU_R_BT_2020_2_and_2100_0: return iccProfileOf(NamedSpace::Bt2020);
        default: return {};
        }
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
    std::string mended_;
    std::shared_ptr<heif_context> context_;
    std::shared_ptr<heif_image_handle> handle_;
    HeifView view_;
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
