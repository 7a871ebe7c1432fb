// Reads many small files in one call. Python would take the interpreter lock again after each system call.
#pragma once

#include <cstdio>
#include <string>

#include "support.hpp"

namespace termsift {

// Stops before the first that cannot be read, or that has another size.
inline Texts read_files(TextsView paths, const i64* sizes) {
    Texts contents;
    for (std::size_t i = 0; i < paths.size; ++i) {
        const std::size_t start = contents.data.size(), size = static_cast<std::size_t>(sizes[i]);
        contents.data.resize(start + size + 1);
        std::size_t read = size + 1;
        if (std::FILE* const file = std::fopen(std::string(paths[i]).c_str(), "rb")) {
            std::setvbuf(file, nullptr, _IONBF, 0);
            read = std::fread(&contents.data[start], 1, size + 1, file);
            std::fclose(file);
        }
        contents.data.resize(read == size ? start + size : start);
        if (read != size) break;
        contents.close();
    }
    return contents;
}

}  // namespace termsift
