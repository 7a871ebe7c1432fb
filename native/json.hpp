// Picks the text and label fields out of JSON objects: lines, or the items of an array.
#pragma once

#include "edges.hpp"
#include "records.hpp"

namespace termsift {

// The comma or bracket after an array's item, if the block has it. The item itself is not checked.
inline std::size_t end_of_item(std::string_view block, std::size_t at) {
    for (std::size_t depth = 0; at < block.size(); ++at) {
        const char byte = block[at];
        if (depth == 0 && (byte == ',' || byte == ']' || byte == '}')) return at;
        depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
        for (bool in_string = byte == '"'; in_string;) {
            if ((at = block.find('"', at + 1)) == block.npos) return at;
            in_string = (at - 1 - block.find_last_not_of('\\', at - 1)) % 2;
        }
    }
    return block.npos;
}

class JsonScanner {
public:
    static constexpr std::size_t most_paths = 63;

    // The first `text_count` paths are texts. The others, such as the label, are kept as they are written.
    JsonScanner(std::vector<std::string> paths, std::size_t text_count) : paths_(std::move(paths)), text_count_(text_count) {
        if (paths_.empty() || paths_.size() > most_paths || text_count > paths_.size()) throw std::invalid_argument("1 to 63 paths");
        result_.fields.resize(text_count);
        result_.keys.resize(paths_.size() - text_count);
    }

    ScannedRecords lines(std::string_view block) {
        result_.scan(block, [&](std::size_t start) { return block.find('\n', start); },
                     [&](std::string_view line) { return is_blank(line) || record(line); });
        return std::move(result_);
    }

    ScannedRecords items(std::string_view block) {
        result_.scan(block, [&](std::size_t start) { return end_of_item(block, start); }, [&](std::string_view item) { return record(item); });
        return std::move(result_);
    }

private:
    static constexpr int deepest = 64;

    // Where a value stands: the paths that lead through it, and how many of their bytes are matched.
    struct Position {
        u64 paths;
        std::size_t matched;
        int depth;
    };

    static bool is_blank(std::string_view line) { return line.find_first_not_of(" \t\r") == line.npos; }

    bool record(std::string_view text) {
        at_ = text.data();
        end_ = at_ + text.size();
        written_.assign(paths_.size() - text_count_, {});
        found_ = 0;
        if (!take('{') || !object({~u64{0} >> (64 - paths_.size()), 0, 0})) return false;
        if (skip_space(), at_ != end_ || !is_utf8(text)) return false;
        for (Texts& field : result_.fields) field.close();
        for (std::size_t key = 0; key < written_.size(); ++key) result_.keys[key].push(written_[key]);
        result_.found |= found_;
        return true;
    }

    bool object(Position position) {
        if (take('}')) return true;
        u64 visited = 0;
        do {
            key_.clear();
            if (!take('"') || !string(&key_) || !take(':')) return false;
            const std::string_view key(reinterpret_cast<const char*>(key_.data()), key_.size());
            const std::size_t matched = position.matched + key.size();
            u64 ending = 0, passing = 0;
            for (u64 rest = position.paths; rest; rest &= rest - 1) {
                const std::string_view path = paths_[lowest_bit(rest)];
                if (path.substr(position.matched, key.size()) != key) continue;
                const u64 bit = u64{1} << lowest_bit(rest);
                if (matched == path.size()) ending |= bit;
                else if (path[matched] == '.') passing |= bit;
            }
            // A repeated key, or one value that two paths want.
            if ((visited & (ending | passing)) || (ending && (passing || (ending & (ending - 1))))) return false;
            visited |= ending | passing;
            const Position inner{passing, matched + 1, position.depth + 1};
            if (!(ending ? capture(lowest_bit(ending), inner) : value(inner, nullptr))) return false;
        } while (take(','));
        return take('}');
    }

    bool capture(std::size_t path, Position position) {
        found_ |= u64{1} << path;
        if (path < text_count_) return value(position, &result_.fields[path]);
        std::string_view& written = written_[path - text_count_];
        if (!written.empty()) return false;
        skip_space();
        const char* const start = at_;
        if (!value(position, nullptr)) return false;
        written = {start, static_cast<std::size_t>(at_ - start)};
        return true;
    }

    // With a `field`, only strings, nulls and lists of them are taken, and the strings are joined by newlines.
    bool value(Position position, Texts* field) {
        if (position.depth > deepest) return false;
        if (take('"')) {
            if (!field) return string(nullptr);
            const std::size_t before = field->data.size();
            if (before > static_cast<std::size_t>(field->offsets.back())) field->data.push_back('\n');
            return string(&field->data);
        }
        if (take('[')) {
            if (position.paths >> text_count_) return false;  // labels inside a list
            if (take(']')) return true;
            do {
                if (!value({position.paths, position.matched, position.depth + 1}, field)) return false;
            } while (take(','));
            return take(']');
        }
        if (word("null")) return true;
        if (field) return false;
        return take('{') ? object(position) : word("true") || word("false") || word("NaN") || number();
    }

    // Reads on from an opening quote.
    bool string(Array<u8>* text) {
        Array<u8>& target = text ? *text : unwanted_;
        const std::size_t size = text ? text->size() : 0;
        target.resize(size + static_cast<std::size_t>(end_ - at_));  // an escape is longer than what it stands for
        u8* out = target.data() + size;
        for (copy_plain(out); at_ < end_ && *at_ == '\\'; copy_plain(out)) {
            if (!escapes(out)) return false;
        }
        target.resize(static_cast<std::size_t>(out - target.data()));
        return at_ < end_ && *at_ == '"' && ++at_;
    }

    // Up to a quote or a backslash.
    void copy_plain(u8*& out) {
        const char* at = at_;
        u8* to = out;
        for (const char* const end = end_; end - at >= 16; at += 16, to += 16) {
            std::memcpy(to, at, 16);
            if (const std::size_t plain = first_of_two(at, '"', '\\'); plain < 16) {
                at_ = at + plain, out = to + plain;
                return;
            }
        }
        while (at < end_ && *at != '"' && *at != '\\') *to++ = static_cast<u8>(*at++);
        at_ = at, out = to;
    }

    // Reads escapes that follow each other, as all of a non-Latin word often is.
    bool escapes(u8*& out) {
        while (at_ < end_ && *at_ == '\\') {
            u32 code = end_ - at_ >= 2 ? static_cast<u8>(at_[1]) : 0;
            switch (code) {
                case '"': case '\\': case '/': break;
                case 'b': code = '\b'; break;
                case 'f': code = '\f'; break;
                case 'n': code = '\n'; break;
                case 'r': code = '\r'; break;
                case 't': code = '\t'; break;
                case 'u': {
                    if ((code = code_unit(at_)) > 0xFFFF) return false;
                    at_ += 4;
                    if (code >> 11 != 0xD800 >> 11) break;
                    const u32 low = code < 0xDC00 ? code_unit(at_ + 2) : 0;
                    if (low >> 10 != 0xDC00 >> 10) break;  // half a pair is written as it is, and separates tokens
                    code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
                    at_ += 6;
                    break;
                }
                default: return false;
            }
            at_ += 2;
            out = write_utf8(code, out);
        }
        return true;
    }

    // The value of a \uXXXX escape, or more than 0xFFFF if there is none.
    u32 code_unit(const char* escape) const {
        if (end_ - escape < 6 || escape[0] != '\\' || escape[1] != 'u') return 0x10000;
        u32 code = 0, wrong = 0;
        for (int i = 2; i < 6; ++i) {
            const u32 digit = static_cast<u8>(escape[i]);
            wrong |= (digit - '0' > 9) & ((digit | 0x20) - 'a' > 5);
            code = code << 4 | (((digit & 15) + 9 * (digit >> 6)) & 15);
        }
        return code | wrong << 16;
    }

    bool number() {
        word("-");
        if (!word("0") && !digits()) return false;
        if (word(".") && !digits()) return false;
        if (!word("e") && !word("E")) return true;
        if (!word("+")) word("-");
        return digits();
    }

    bool digits() {
        const char* const start = at_;
        while (at_ < end_ && *at_ >= '0' && *at_ <= '9') ++at_;
        return at_ > start;
    }

    bool word(std::string_view expected) {
        if (std::string_view(at_, static_cast<std::size_t>(end_ - at_)).substr(0, expected.size()) != expected) return false;
        at_ += expected.size();
        return true;
    }

    bool take(char expected) {
        skip_space();
        return at_ < end_ && *at_ == expected && ++at_;
    }

    void skip_space() {
        while (at_ < end_ && (*at_ == ' ' || *at_ == '\t' || *at_ == '\r' || *at_ == '\n')) ++at_;
    }

    std::vector<std::string> paths_;
    std::size_t text_count_;
    ScannedRecords result_;

    const char *at_ = nullptr, *end_ = nullptr;
    Array<u8> key_, unwanted_;
    std::vector<std::string_view> written_;
    u64 found_ = 0;
};

}  // namespace termsift
