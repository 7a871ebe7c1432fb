// Turns text into term ids.
#pragma once

#include "tokeniser.hpp"

namespace termsift {

class Encoder {
public:
    // Maps lines of spellings to lines of terms. An empty line drops its spelling.
    using Normalise = std::function<std::string(const std::string& lines)>;

    struct Options {
        bool ask_about_ascii;  // otherwise an ASCII spelling in lower case is its own term
        bool count_spellings;
    };

    Encoder(Tokeniser tokeniser, Phrases phrases, Normalise normalise, Options options)
        : tokeniser_(std::move(tokeniser)), phrases_(std::move(phrases)), normalise_(std::move(normalise)), options_(options) {}

    // Spellings and terms share one numbering. Only the ids of terms are given out.
    std::size_t size() const { return phrases_.are_words() ? words().size() : phrases_.size(); }

    std::size_t bytes() const {
        return tokeniser_.dictionary.bytes() + term_of_word_.bytes() + phrases_.bytes() + term_of_phrase_.bytes() + occurrences_.bytes();
    }

    Texts texts(std::size_t first, bool prefixed) const {
        if (!phrases_.are_words()) return phrases_.texts(first, words(), prefixed);
        Texts result;
        for (std::size_t id = first; id < size(); ++id) result.push(words()[id]);
        return result;
    }

    // Hands over the text of each id, and starts a new numbering.
    Texts release() {
        occurrences_ = {};
        term_of_phrase_ = {};
        if (phrases_.are_words()) return forget_words();
        phrases_.stop_numbering();
        Texts result = texts(0, true);
        phrases_.clear();
        // Words are few beside phrases, and asking about them again is slow. They stay until they are many.
        if (words().size() > result.size() / 2) forget_words();
        return result;
    }

    // By id, when spellings are counted: how often each was seen, and the id of its term.
    const Array<u32>& occurrences() const { return occurrences_; }
    const Array<u32>& terms() const { return phrases_.are_words() ? term_of_word_ : term_of_phrase_; }

    // The ids of the words' spellings, less those that are dropped.
    TermIds words_of(const std::vector<TextsView>& fields) {
        TermIds result = tokeniser_.number(fields);
        normalise_new_spellings();
        if (drops_words_) drop_words(result);
        return result;
    }

    TermIds encode(const std::vector<TextsView>& fields) {
        TermIds result = words_of(fields);
        if (!options_.count_spellings && respelled_) replace(result.ids, term_of_word_);
        if (!phrases_.are_words()) result = phrases_.number(std::move(result), fields.size());
        if (options_.count_spellings) count_spellings(result.ids);
        return result;
    }

private:
    static constexpr u32 dropped = 0xFFFFFFFF;

    const Texts& words() const { return tokeniser_.dictionary.texts(); }

    static void replace(Array<u32>& ids, const Array<u32>& replacement) {
        for (std::size_t i = 0, size = ids.size(); i < size; ++i) {
            prefetch(replacement.data(), ids[std::min(i + 48, size - 1)]);
            ids[i] = replacement[ids[i]];
        }
    }

    Texts forget_words() {
        term_of_word_ = {};
        dropped_.clear();
        respelled_ = false;
        return tokeniser_.dictionary.release();
    }

    void drop_words(TermIds& result) const {
        i64 kept = 0, at = 0;
        for (i64& offset : result.offsets) {
            for (; at < offset; ++at) {
                const u32 id = result.ids[kept] = result.ids[at];
                kept += !dropped_[id];
            }
            offset = kept;
        }
        result.ids.resize(static_cast<std::size_t>(kept));
    }

    void count_spellings(Array<u32>& ids) {
        occurrences_.resize(size(), 0);
        term_of_phrase_.resize(phrases_.size(), dropped);
        const Array<u32>& term_of = terms();
        for (std::size_t i = 0, count = ids.size(); i < count; ++i) {
            const u32 id = ids[i], ahead = ids[std::min(i + 48, count - 1)];
            prefetch(occurrences_.data(), ahead);
            prefetch(term_of.data(), ahead);
            if (!phrases_.are_words() && occurrences_[id] == 0) term_of_phrase_[id] = phrases_.respell(id, term_of_word_);
            ++occurrences_[id];
            ids[i] = term_of[id];
        }
    }

    void normalise_new_spellings() {
        std::string lines;
        std::vector<u32> asked;
        for (auto id = static_cast<u32>(term_of_word_.size()); id < words().size(); ++id) {
            term_of_word_.push_back(id);
            if (!options_.ask_about_ascii && is_ascii(words()[id])) continue;
            lines.append(words()[id]).push_back('\n');
            asked.push_back(id);
        }
        dropped_.resize(term_of_word_.size());
        if (asked.empty()) return;
        const std::string answer = normalise_(lines);
        std::vector<u32> changed;
        Texts terms;
        std::size_t start = 0;
        for (const u32 id : asked) {
            const std::size_t stop = answer.find('\n', start);
            if (stop == std::string::npos) throw std::invalid_argument("normalise must give one line per spelling");
            const std::string_view term(answer.data() + start, stop - start);
            if (term.empty()) {
                dropped_[id] = drops_words_ = true;
            } else if (term != words()[id]) {
                changed.push_back(id);
                terms.push(term);
            }
            start = stop + 1;
        }
        const Array<u32> ids = tokeniser_.dictionary.intern_all(terms.view());
        for (std::size_t i = 0; i < changed.size(); ++i) term_of_word_[changed[i]] = ids[i];
        respelled_ |= !changed.empty();
    }

    Tokeniser tokeniser_;
    Phrases phrases_;
    Normalise normalise_;
    Options options_;

    Array<u32> term_of_word_, term_of_phrase_, occurrences_;
    std::vector<bool> dropped_;
    bool respelled_ = false, drops_words_ = false;
};

}  // namespace termsift
