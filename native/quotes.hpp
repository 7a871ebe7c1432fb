// Finds where a block of CSV can be cut, and any quote that a lenient parser would let swallow its neighbours.
#pragma once

#include "support.hpp"

namespace termsift {

struct QuoteScan {
    std::size_t whole;  // the bytes of whole, well-quoted records
    bool malformed;     // the next record's quote is closed in mid-field; otherwise it may yet be closed
};

// `block` starts with a record, and ends with a line.
inline QuoteScan scan_quotes(std::string_view block, char delimiter, char quote) {
    const auto is_edge = [&](char byte) { return byte == delimiter || byte == '\n' || byte == '\r'; };
    std::size_t record = 0, outside = 0;
    for (std::size_t open = block.find(quote); open != block.npos; open = block.find(quote, outside)) {
        if (const std::size_t line_end = block.substr(outside, open - outside).rfind('\n'); line_end != block.npos) {
            record = outside + line_end + 1;
        }
        outside = open + 1;
        if (open > 0 && !is_edge(block[open - 1])) continue;  // within a field it is only a character
        std::size_t close = block.find(quote, open + 1);
        while (close != block.npos && close + 1 < block.size() && block[close + 1] == quote) close = block.find(quote, close + 2);
        if (close == block.npos) return {record, false};
        outside = close + 1;
        if (outside < block.size() && !is_edge(block[outside])) return {record, true};
    }
    return {block.size(), false};
}

}  // namespace termsift
