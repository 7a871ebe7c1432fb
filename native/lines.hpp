// Takes the documents out of plain lines, and out of fastText's.
#pragma once

#include <string>

#include "records.hpp"

namespace termsift {

inline std::string_view stripped(std::string_view text) {
    constexpr std::string_view spaces = " \t\n\r\v\f";
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    return text.substr(0, text.find_last_not_of(spaces) + 1);
}

// A word that starts with `marker`, if there is one, is a label. The one key column has a line's labels, parted by spaces.
inline ScannedRecords scan_text_lines(std::string_view block, std::string_view marker) {
    ScannedRecords result;
    Texts& texts = result.fields.emplace_back();
    KeyColumn& keys = result.keys.emplace_back();
    std::string labels, rest;
    const auto take = [&](std::string_view line) {
        if (line.substr(0, 3) == "\xEF\xBB\xBF" || line.find('\0') != line.npos || !is_utf8(line)) return false;
        if ((line = stripped(line)).empty()) return true;
        labels.clear();
        rest.clear();
        for (std::size_t at; !marker.empty() && (at = line.find(marker)) != line.npos;) {
            const std::size_t start = at + marker.size(), stop = std::min(line.find_first_of(" \t", start), line.size());
            if (stop == start || (at > 0 && line[at - 1] != ' ' && line[at - 1] != '\t')) return false;
            labels.append(labels.empty() ? 0 : 1, ' ').append(line, start, stop - start);
            if (!rest.empty() || !stripped(line.substr(0, at)).empty()) rest.append(line, 0, at).push_back(' ');
            line.remove_prefix(stop);
        }
        texts.push(stripped(rest.empty() ? line : rest.append(line)));
        keys.push(labels);
        return true;
    };
    result.scan(block, [&](std::size_t start) { return block.find('\n', start); }, take);
    return result;
}

}  // namespace termsift
