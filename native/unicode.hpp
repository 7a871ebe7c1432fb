// UTF-8.
#pragma once

#include "support.hpp"

namespace termsift {

inline bool is_ascii(std::string_view text) {
    u8 seen = 0;
    for (const char byte : text) seen |= static_cast<u8>(byte);
    return seen < 0x80;
}

// Judges each byte from the three before it, without branches, so that compilers vectorise the loop.
inline bool is_utf8(std::string_view text) {
    if (is_ascii(text)) return true;
    const auto wrong = [](u8 third, u8 second, u8 previous, u8 byte) -> u8 {
        const bool expected = (previous >= 0xC0) | (second >= 0xE0) | (third >= 0xF0);
        return (expected ^ ((byte & 0xC0) == 0x80)) | ((byte & 0xFE) == 0xC0) | (byte > 0xF4) |
               ((previous == 0xE0) & (byte < 0xA0)) | ((previous == 0xED) & (byte >= 0xA0)) |
               ((previous == 0xF0) & (byte < 0x90)) | ((previous == 0xF4) & (byte >= 0x90));
    };
    const auto* bytes = reinterpret_cast<const u8*>(text.data());
    const auto size = static_cast<std::ptrdiff_t>(text.size());
    const auto at = [&](std::ptrdiff_t i) -> u8 { return i >= 0 && i < size ? bytes[i] : 0; };
    u8 errors = 0;
    for (std::ptrdiff_t i = 3; i < size; ++i) errors |= wrong(bytes[i - 3], bytes[i - 2], bytes[i - 1], bytes[i]);
    for (const std::ptrdiff_t i : {std::ptrdiff_t{0}, std::ptrdiff_t{1}, std::ptrdiff_t{2}, size}) {
        errors |= wrong(at(i - 3), at(i - 2), at(i - 1), at(i));
    }
    return errors == 0;
}

inline u8* write_utf8(u32 code, u8* out) {
    if (code < 0x80) {
        *out++ = static_cast<u8>(code);
        return out;
    }
    int following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = static_cast<u8>(0xFF80 >> following | code >> 6 * following);
    while (following--) *out++ = static_cast<u8>(0x80 | (code >> 6 * following & 0x3F));
    return out;
}

// Reads up to three bytes past `at`, which the caller pads.
inline u32 read_utf8(const u8*& at) {
    const u8* const bytes = at;
    const u32 lead = bytes[0];
    if (lead < 0x80) return at += 1, lead;
    if (lead < 0xE0) return at += 2, (lead & 0x1F) << 6 | (bytes[1] & 0x3F);
    if (lead < 0xF0) return at += 3, (lead & 0x0F) << 12 | (bytes[1] & 0x3F) << 6 | (bytes[2] & 0x3F);
    return at += 4, (lead & 0x07) << 18 | (bytes[1] & 0x3F) << 12 | (bytes[2] & 0x3F) << 6 | (bytes[3] & 0x3F);
}

}  // namespace termsift
