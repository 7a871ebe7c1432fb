// Picks the links out of edge lists and adjacency lists. Like the scanner of JSON Lines, it declines
// any line that is not plainly right, and Python reads it or says what is wrong.
#pragma once

#include <charconv>
#include <cmath>

#include "unicode.hpp"

namespace termsift {

struct LinkLayout {
    char delimiter;  // a space stands for any run of spaces and tabs
    char comment;    // 0 for none
    std::size_t width;  // 0 for an adjacency list
    std::size_t source, target;
    std::size_t weight;  // `width` for none
};

struct ScannedLinks {
    Texts sources, targets, nodes;
    Array<double> weights;
    std::size_t comments = 0;
    Array<i64> declined;  // line number from 0, start and end of each
};

class LinkScanner {
public:
    explicit LinkScanner(LinkLayout layout) : layout_(layout) {
        if (layout.width && std::max(layout.source, layout.target) >= layout.width) throw std::invalid_argument("no such column");
    }

    ScannedLinks scan(std::string_view block) {
        const bool valid = is_utf8(block);
        for (Texts* ends : {&result_.sources, &result_.targets}) ends->data.reserve(block.size());
        const char *const begin = block.data(), *const end = begin + block.size();
        i64 number = 0;
        for (const char* line = begin; line < end;) {
            const char* const stop = split(line, end);
            const std::string_view text(line, static_cast<std::size_t>(stop - line));
            if (!((valid || is_utf8(text)) && take(text))) {
                for (const i64 item : {number, i64{line - begin}, i64{stop - begin}}) result_.declined.push_back(item);
            }
            if (stop == end) break;
            number += *stop == '\n';
            line = stop + 1;
        }
        return std::move(result_);
    }

private:
    // The first byte that is the delimiter, a space or a control character, eight bytes at a time.
    const char* next_break(const char* at, const char* end) const {
        constexpr u64 ones = 0x0101010101010101;
        for (; end - at >= 8; at += 8) {
            const u64 bytes = load<u64>(at), unlike = bytes ^ ones * static_cast<u8>(layout_.delimiter);
            const u64 found = (((bytes - ones * 0x21) & ~bytes) | ((unlike - ones) & ~unlike)) & ones * 0x80;
            if (found) return at + lowest_bit(found) / 8;
        }
        while (at < end && static_cast<u8>(*at) > 0x20 && *at != layout_.delimiter) ++at;
        return at;
    }

    // Gives the end of the line: LF or CR.
    const char* split(const char* start, const char* end) {
        fields_.clear();
        for (const char* at = start;; ++at) {
            at = next_break(at, end);
            const bool last = at == end || *at == '\n' || *at == '\r';
            if (!last && *at != layout_.delimiter && !(layout_.delimiter == ' ' && *at == '\t')) continue;
            std::string_view field(start, static_cast<std::size_t>(at - start));
            while (!field.empty() && field.front() == ' ') field.remove_prefix(1);
            while (!field.empty() && field.back() == ' ') field.remove_suffix(1);
            const bool is_past_width = layout_.width && fields_.size() > layout_.width;  // one too many is enough to decline
            if (is_past_width && !field.empty()) fields_.back() = field;
            if (!is_past_width && (!field.empty() || layout_.delimiter != ' ')) fields_.push_back(field);
            if (last) return at;
            start = at + 1;
        }
    }

    bool take(std::string_view line) {
        if (std::all_of(fields_.begin(), fields_.end(), [](std::string_view field) { return field.empty(); })) return true;
        const std::size_t indent = line.find_first_not_of(" \t");
        if (layout_.comment && indent != line.npos && line[indent] == layout_.comment) return ++result_.comments, true;
        if (fields_[0].substr(0, 3) == "\xEF\xBB\xBF") return false;
        for (std::string_view& field : fields_) {
            if (field.empty()) return false;
            if (field[0] != '"' || layout_.delimiter == ' ' || layout_.delimiter == '\t') continue;
            // Only the simplest quoting is undone here.
            if (field.size() < 3 || field.find('"', 1) != field.size() - 1) return false;
            if (line.find("\" ") != line.npos || line.find(" \"") != line.npos) return false;
            field = field.substr(1, field.size() - 2);
        }
        if (layout_.width == 0) {
            result_.nodes.push(fields_[0]);
            for (std::size_t i = 1; i < fields_.size(); ++i) link(fields_[0], fields_[i]);
            return true;
        }
        if (fields_.size() != layout_.width || (layout_.weight < layout_.width && !weigh(fields_[layout_.weight]))) return false;
        link(fields_[layout_.source], fields_[layout_.target]);
        return true;
    }

    void link(std::string_view source, std::string_view target) {
        result_.sources.push(source);
        result_.targets.push(target);
    }

    bool weigh([[maybe_unused]] std::string_view text) {
#ifdef __cpp_lib_to_chars
        double weight = 0;
        const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), weight);
        if (error == std::errc() && stop == text.data() + text.size() && weight >= 0 && std::isfinite(weight)) {
            return result_.weights.push_back(weight), true;
        }
#endif
        return false;
    }

    LinkLayout layout_;
    std::vector<std::string_view> fields_;
    ScannedLinks result_;
};

}  // namespace termsift
