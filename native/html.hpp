// The visible text of HTML, or some of its tags, in one pass over its tags and without a tree. The caller says what each tag means.
#pragma once

#include <string>
#include <unordered_map>

#include "unicode.hpp"

namespace termsift {

struct HtmlRules {
    // The values of `Role` and `Letter` in termsift.reading.html. A tag without a role parts words.
    enum Role : u8 { parting, running, link, styled, raised, code, hidden, ruby, reading, literal };
    enum Letter : u8 { none, lower, upper, caseless, digit };

    std::unordered_map<std::string, u8> roles;
    std::unordered_map<std::string, std::string> entities;  // without the ampersand, and some also without the semicolon
    std::string letters;                                    // by code point, as far as it goes
};

class HtmlReader {
public:
    explicit HtmlReader(const HtmlRules& rules) : rules_(rules) {}

    Texts visible_texts(TextsView pages) {
        for (std::size_t i = 0; i < pages.size; ++i) read(pages[i]);
        return std::move(texts_);
    }

    // Each opening tag of some names, with its page and the values of some attributes.
    struct Tags {
        Array<u32> pages, names;
        std::vector<Texts> values;
    };

    Tags tags(TextsView pages, std::vector<std::string> names, std::vector<std::string> attributes) {
        sought_ = std::move(names), attributes_ = std::move(attributes);
        tags_.values.resize(attributes_.size());
        for (u32 i = 0; i < pages.size; ++i) {
            read(pages[i]);
            tags_.pages.resize(tags_.names.size(), i);
        }
        return std::move(tags_);
    }

private:
    using Role = HtmlRules::Role;
    using Letter = HtmlRules::Letter;
    // What stands between the last text and the next. At a seam or a citation, the characters around it decide.
    enum class Gap { none, seam, citation, space };

    static bool is_letter(char byte) { return static_cast<u8>((byte | 0x20) - 'a') < 26; }
    static bool is_digit(char byte) { return static_cast<u8>(byte - '0') < 10; }
    static bool is_space(char byte) { return byte == ' ' || static_cast<u8>(byte - '\t') < 5; }
    static bool ends_name(char byte) { return is_space(byte) || byte == '/' || byte == '>'; }

    void read(std::string_view page) {
        rest_ = page;
        gap_ = Gap::none;
        hidden_ = 0;
        in_reading_ = false;
        unclosed_ = rest_.size() - (rest_.rfind('>') + 1);
        for (text(take(rest_.find('<'))); !rest_.empty(); text(take(rest_.find('<')))) markup();
        texts_.close();
    }

    char peek(std::size_t at) const { return at < rest_.size() ? rest_[at] : '>'; }

    std::string_view take(std::size_t count) {
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    void skip_past(std::string_view end) {
        take(rest_.find(end));
        take(end.size());
    }

    // Reads on from a `<`.
    void markup() {
        const bool closing = peek(1) == '/';
        if (rest_.substr(0, 4) == "<!--") {
            take(2);
            skip_past("-->");
        } else if (rest_.substr(0, 9) == "<![CDATA[") {  // as feeds have it, around text or more HTML
            take(9);
        } else if (!(closing || is_letter(peek(1)) || peek(1) == '!' || peek(1) == '?') || is_plain_text()) {
            text(take(1));
        } else if (is_letter(peek(1 + closing))) {
            take(1 + closing);
            tag(closing);
        } else {
            skip_past(">");
        }
    }

    // As in "x<y", but not in a tag that was cut off with its page.
    bool is_plain_text() const { return rest_.size() <= unclosed_ && rest_.substr(0, 100).find("=\"") == rest_.npos; }

    void tag(bool closing) {
        name_.clear();
        while (!ends_name(peek(0))) name_.push_back(static_cast<char>(take(1)[0] | 0x20));
        const auto sought = static_cast<u32>(std::find(sought_.begin(), sought_.end(), name_) - sought_.begin());
        const bool is_kept = sought < sought_.size() && !closing && !hidden_;
        if (is_kept) tags_.names.push_back(sought);
        const bool opening = read_attributes(is_kept) && !closing;
        const auto known = rules_.roles.find(name_);
        switch (known == rules_.roles.end() ? Role::parting : static_cast<Role>(known->second)) {
            case Role::parting:
                in_reading_ = false;
                return widen(Gap::space);
            case Role::running: return;
            case Role::link: return widen(closing && peek(0) == '<' && (peek(1) | 0x20) == 'a' && ends_name(peek(2)) ? Gap::space : Gap::seam);
            case Role::styled: return widen(Gap::seam);
            case Role::raised: return widen(opening ? Gap::citation : Gap::none);
            case Role::hidden: hidden_ = std::max(0, hidden_ + opening - closing); return;
            case Role::ruby: in_reading_ = false; return;
            case Role::reading: in_reading_ = opening; return;
            case Role::code: take(opening ? closing_tag() : 0); return;
            case Role::literal:
                widen(Gap::space);
                return text(take(opening ? closing_tag() : 0));
        }
    }

    // Goes past the `>`. Gives false if the tag closes itself, as in XHTML.
    bool read_attributes(bool are_kept) {
        std::size_t at = 0, value_end = 0;
        while (peek(at) != '>') {
            if (rest_[at++] != '=') continue;
            const std::string_view before = rest_.substr(0, at - 1);
            while (is_space(peek(at))) ++at;
            const bool is_quoted = peek(at) == '"' || peek(at) == '\'';
            const std::size_t start = at + is_quoted;
            if (is_quoted) at = std::min(rest_.find(rest_[at], at + 1), rest_.size());
            else while (!is_space(peek(at)) && peek(at) != '>') ++at;
            value_end = at;
            if (are_kept) keep(before, rest_.substr(start, at - start));
        }
        for (Texts& values : tags_.values) {
            if (values.size() < tags_.names.size()) values.close();
        }
        const bool closes_itself = at > value_end && peek(at - 1) == '/';
        take(at + 1);
        return !closes_itself;
    }

    // `before` ends with the attribute's name. The first of a name counts.
    void keep(std::string_view before, std::string_view value) {
        while (!before.empty() && is_space(before.back())) before.remove_suffix(1);
        std::string name(before.substr(before.find_last_of(" \t\n\f\r/\"'") + 1));
        for (char& byte : name) byte |= 0x20;
        const auto index = static_cast<std::size_t>(std::find(attributes_.begin(), attributes_.end(), name) - attributes_.begin());
        if (index < attributes_.size() && tags_.values[index].size() < tags_.names.size()) tags_.values[index].push(unescaped(value, true));
    }

    std::size_t closing_tag() const {
        std::size_t at = 0;
        for (; (at = rest_.find("</", at)) != rest_.npos; ++at) {
            std::size_t matched = 0;
            while (matched < name_.size() && (peek(at + 2 + matched) | 0x20) == name_[matched]) ++matched;
            if (matched == name_.size() && ends_name(peek(at + 2 + matched))) break;
        }
        return at;
    }

    void widen(Gap gap) {
        if (!hidden_) gap_ = std::max(gap_, gap);
    }

    void text(std::string_view written) {
        if (written.empty() || hidden_ || in_reading_ || !sought_.empty()) return;
        const std::string_view next = written.find('&') == written.npos ? written : unescaped(written);
        if (parts_words(next)) texts_.data.push_back(' ');
        texts_.data.append(next.data(), next.size());
        gap_ = Gap::none;
    }

    bool parts_words(std::string_view after) const {
        const auto start = static_cast<std::size_t>(texts_.offsets.back());
        std::string_view before(reinterpret_cast<const char*>(texts_.data.data()) + start, texts_.data.size() - start);
        if (gap_ == Gap::none || before.empty() || is_space(before.back()) || is_space(after[0])) return false;
        if (gap_ == Gap::space) return true;
        if (gap_ == Gap::citation && is_digit(after[0]) && before.size() >= 3 &&
            std::all_of(before.end() - 3, before.end(), [](char byte) { return byte >= 'a' && byte <= 'z'; })) return true;
        if (gap_ == Gap::citation) return false;
        const Letter last = pop_back(before), first = pop_front(after);
        if (last == Letter::lower) return first == Letter::upper || first == Letter::digit;
        if (last == Letter::digit) return first != Letter::none && first != Letter::digit;
        return last == Letter::upper && first == Letter::upper && pop_back(before) == Letter::upper && pop_front(after) == Letter::lower;
    }

    Letter pop_front(std::string_view& text) const {
        u8 bytes[4] = {};
        text.copy(reinterpret_cast<char*>(bytes), 4);
        const u8* end = bytes;
        const u32 code = read_utf8(end);
        text.remove_prefix(std::min<std::size_t>(end - bytes, text.size()));
        return code < rules_.letters.size() ? static_cast<Letter>(rules_.letters[code]) : Letter::none;
    }

    Letter pop_back(std::string_view& text) const {
        std::size_t size = std::min<std::size_t>(1, text.size());
        while (size < std::min<std::size_t>(4, text.size()) && (text[text.size() - size] & 0xC0) == 0x80) ++size;
        std::string_view last = text.substr(text.size() - size);
        text.remove_suffix(size);
        return pop_front(last);
    }

    std::string_view unescaped(std::string_view written, bool is_value = false) {
        plain_.clear();
        for (std::size_t at; (at = written.find('&')) != written.npos;) {
            plain_.append(written, 0, at);
            written.remove_prefix(at + 1);
            const std::size_t length = written.substr(0, 1) == "#" ? number(written) : entity(written, is_value);
            if (length == 0) plain_.push_back('&');
            written.remove_prefix(length);
        }
        return plain_.append(written);
    }

    // These two append the character that the text starts by naming, and give the length of its name.
    std::size_t entity(std::string_view text, bool is_value) {
        std::size_t length = 0;
        while (length < std::min<std::size_t>(text.size(), 32) && (is_letter(text[length]) || is_digit(text[length]))) ++length;
        // In a query such as ?a=1&copy=2, only a name with its semicolon is one.
        if (is_value) return text.substr(length, 1) == ";" && append_named(std::string(text.substr(0, length + 1))) ? length + 1 : 0;
        for (length += text.substr(length, 1) == ";"; length > 0; --length) {
            if (append_named(std::string(text.substr(0, length)))) break;
        }
        return length;
    }

    std::size_t number(std::string_view text) {
        const bool hex = text.size() > 1 && (text[1] | 0x20) == 'x';
        std::size_t at = 1 + hex;
        u32 code = 0;
        for (; at < text.size() && (is_digit(text[at]) || (hex && static_cast<u8>((text[at] | 0x20) - 'a') < 6)); ++at) {
            code = std::min<u32>(code * (hex ? 16 : 10) + (text[at] & 15) + (is_digit(text[at]) ? 0 : 9), 0x110000);
        }
        if (at == std::size_t{1} + hex) return 0;
        if (code >> 5 != 4 || !append_named("#" + std::to_string(code))) {  // 128 to 159 stand for Windows' characters
            u8 bytes[4] = {};
            const bool valid = code > 0 && code < 0x110000 && code >> 11 != 0xD800 >> 11;
            const u8* const end = write_utf8(valid ? code : 0xFFFD, bytes);
            plain_.append(reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(end - bytes));
        }
        return at + (text.substr(at, 1) == ";");
    }

    bool append_named(const std::string& name) {
        const auto known = rules_.entities.find(name);
        if (known != rules_.entities.end()) plain_.append(known->second);
        return known != rules_.entities.end();
    }

    const HtmlRules& rules_;
    Texts texts_;
    std::string_view rest_;
    std::size_t unclosed_ = 0;  // how much of the page follows its last `>`
    std::string name_, plain_;
    std::vector<std::string> sought_, attributes_;
    Tags tags_;
    Gap gap_ = Gap::none;
    int hidden_ = 0;
    bool in_reading_ = false;
};

}  // namespace termsift
