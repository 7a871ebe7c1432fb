// Finds the records of a WARC file, and the fields of their headers. HTTP writes its headers the same way.
#pragma once

#include <string>

#include "lines.hpp"

namespace termsift {

inline bool equal_in_any_case(std::string_view text, std::string_view lower) {
    return std::equal(text.begin(), text.end(), lower.begin(), lower.end(), [](char a, char b) { return (a | 0x20) == b; });
}

// Calls `visit(name, value)` for each field. The first line has no name. Gives where the body starts, if it does.
template <class Visit>
std::size_t read_header(std::string_view message, Visit visit) {
    for (std::size_t start = 0, stop; (stop = message.find('\n', start)) != message.npos;) {
        if (stop - start <= 1 && stripped(message.substr(start, stop - start)).empty()) return stop + 1;
        // A line that starts with a space goes on with the one before.
        while (stop + 1 < message.size() && (message[stop + 1] == ' ' || message[stop + 1] == '\t')) {
            if ((stop = message.find('\n', stop + 1)) == message.npos) return stop;
        }
        const std::string_view line = message.substr(start, stop - start);
        const std::size_t colon = line.find(':');
        if (start == 0) visit(std::string_view(), line);
        else if (colon != line.npos && colon > 0) visit(line.substr(0, colon), line.substr(colon + 1));
        start = stop + 1;
    }
    return message.npos;
}

struct Frames {
    Array<i64> bounds;  // the start and end of each record whose header is whole. The last may end past the block.
    bool malformed = false;
};

inline Frames frame_records(std::string_view block) {
    constexpr std::size_t longest_stub = 8;
    Frames frames;
    for (std::size_t at = 0; (at = block.find_first_not_of("\r\n", at)) < block.size();) {
        const std::string_view rest = block.substr(at);
        // Some crawlers give a length that is a few bytes short, which leaves a stub of a line.
        if (const std::size_t stub = rest.substr(0, longest_stub + 1).find('\n'); stub != rest.npos && rest.substr(0, 5) != "WARC/") {
            at += stub;
            continue;
        }
        if (rest.size() <= longest_stub) break;
        std::string_view digits;
        const std::size_t body = read_header(rest, [&](std::string_view name, std::string_view value) {
            if (equal_in_any_case(name, "content-length")) digits = stripped(value);
        });
        frames.malformed = rest.substr(0, 5) != "WARC/";
        if (frames.malformed || body == rest.npos) break;
        std::size_t length = 0;
        frames.malformed = digits.empty() || digits.size() > 15;
        for (const char digit : digits) {
            frames.malformed |= digit < '0' || digit > '9';
            length = length * 10 + static_cast<u8>(digit - '0');
        }
        if (frames.malformed) break;
        frames.bounds.push_back(static_cast<i64>(at));
        frames.bounds.push_back(static_cast<i64>(at += body + length));
    }
    return frames;
}

struct Headers {
    std::vector<Texts> fields;  // the first value of each, or nothing
    Array<i64> body_starts;
};

// `names` are in lower case. Message i lies between bounds 2i and 2i + 1.
inline Headers read_headers(TextsView bounds, const std::vector<std::string>& names) {
    Headers headers{std::vector<Texts>(names.size()), {}};
    for (std::size_t i = 0; i < bounds.size; i += 2) {
        const std::size_t body = read_header(bounds[i], [&](std::string_view name, std::string_view value) {
            for (std::size_t field = 0; field < names.size(); ++field) {
                if (headers.fields[field].size() == i / 2 && equal_in_any_case(name, names[field])) headers.fields[field].push(stripped(value));
            }
        });
        for (Texts& field : headers.fields) {
            if (field.size() == i / 2) field.close();
        }
        headers.body_starts.push_back(bounds.offsets[i] + static_cast<i64>(std::min(body, bounds[i].size())));
    }
    return headers;
}

}  // namespace termsift
