// Finds where a block of CSV can be cut, and any quote that a lenient parser would let swallow its neighbours.
#pragma once

#include "support.hpp"

namespace termsift {

struct QuoteScan {
    std::size_t whole;  // the bytes of whole, well-quoted records
    bool malformed;     // the next record's quote is closed in mid-field; otherwise it may yet be closed
    // The quotes of fields that have a row's delimiters on each line, as two stray quotes around rows give.
    std::vector<std::pair<std::size_t, std::size_t>> row_like;
};

// The part before the first line end and that after the last make one line together. One line in ten may be ragged.
inline bool is_row_like(std::string_view field, char delimiter, std::size_t width) {
    const std::size_t first = field.find('\n');
    if (first == field.npos || width < 2) return false;
    const auto delimiters = [&](std::string_view line) { return static_cast<std::size_t>(std::count(line.begin(), line.end(), delimiter)); };
    std::size_t start = first + 1, lines = 0, ragged = 0;
    for (std::size_t stop; (stop = field.find('\n', start)) != field.npos; start = stop + 1) {
        const std::string_view line = field.substr(start, stop - start);
        if (line.empty() || line == "\r") continue;
        ++lines;
        ragged += delimiters(line) != width - 1;
    }
    return 10 * ragged <= lines && delimiters(field.substr(0, first)) + delimiters(field.substr(start)) == width - 1;
}

// `block` starts with a record, and ends with a line. A row has `width` fields.
inline QuoteScan scan_quotes(std::string_view block, char delimiter, char quote, std::size_t width) {
    const auto is_edge = [&](char byte) { return byte == delimiter || byte == '\n' || byte == '\r'; };
    std::vector<std::pair<std::size_t, std::size_t>> row_like;
    std::size_t record = 0, outside = 0;
    for (std::size_t open = block.find(quote); open != block.npos; open = block.find(quote, outside)) {
        if (const std::size_t line_end = block.substr(outside, open - outside).rfind('\n'); line_end != block.npos) {
            record = outside + line_end + 1;
        }
        outside = open + 1;
        if (open > 0 && !is_edge(block[open - 1])) continue;  // within a field it is only a character
        std::size_t close = block.find(quote, open + 1);
        while (close != block.npos && close + 1 < block.size() && block[close + 1] == quote) close = block.find(quote, close + 2);
        if (close == block.npos) return {record, false, row_like};
        outside = close + 1;
        if (outside < block.size() && !is_edge(block[outside])) return {record, true, row_like};
        if (is_row_like(block.substr(open, close - open), delimiter, width)) row_like.emplace_back(open, close);
    }
    return {block.size(), false, row_like};
}

}  // namespace termsift
