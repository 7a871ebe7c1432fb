// Copies a stretch of text for people to read.
#pragma once

#include "support.hpp"

namespace termsift {

// It keeps whole characters only, makes each run of ASCII white space one space, and half a surrogate pair U+FFFD.
inline void push_excerpt(const u8* start, const u8* end, Texts& texts) {
    const auto continues = [](u8 byte) { return (byte & 0xC0) == 0x80; };
    while (start < end && continues(*start)) ++start;
    const u8* last = end;
    while (last > start && continues(*--last)) {}
    if (last < end && *last >= 0xC0 && end - last < (*last < 0xE0 ? 2 : *last < 0xF0 ? 3 : 4)) end = last;

    const std::size_t before = texts.data.size();
    texts.data.resize(before + static_cast<std::size_t>(end - start));
    u8* out = texts.data.data() + before;
    for (bool after_space = false; start < end; ++start) {
        if (*start == 0xED && end - start > 2 && start[1] >= 0xA0) {
            std::memcpy(out, "\xEF\xBF\xBD", 3);
            out += 3, start += 2, after_space = false;
            continue;
        }
        const bool is_space = (*start == ' ') | (static_cast<u8>(*start - '\t') <= '\r' - '\t');
        *out = is_space ? ' ' : *start;
        out += !(is_space & after_space);
        after_space = is_space;
    }
    texts.data.resize(static_cast<std::size_t>(out - texts.data.data()));
    texts.close();
}

}  // namespace termsift
