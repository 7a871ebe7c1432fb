// Turns text into the ids of its words' terms.
#pragma once

#include "tokeniser.hpp"

namespace termsift {

// Spellings and terms share the lexicon's numbering.
struct Words {
    Ids terms;
    Array<u32> spellings;  // one for each term, if they are wanted
};

// A hash of each token's term, or 0 if it has none.
struct Hashes {
    Array<u64> values;
    Array<i64> offsets;
};

class Encoder {
public:
    // Gives a term for each spelling. An empty one drops its spelling.
    using Spell = std::function<Texts(TextsView spellings)>;

    Encoder(Lexicon& lexicon, Splitter splitter, EdgeFinder find_edges, Spell spell)
        : lexicon_(lexicon), tokeniser_(lexicon, std::move(splitter), find_edges), spell_(std::move(spell)) {}

    // With `keep_dropped`, a token that is no term stays in its place as `Lexicon::dropped`.
    Words words(const std::vector<TextsView>& fields, bool with_spellings, bool keep_dropped = false) {
        Words words{tokeniser_.number(fields), {}};
        Array<u32>& ids = words.terms.ids;
        if (with_spellings) {
            words.spellings.resize(ids.size());
            for (std::size_t i = 0; i < ids.size(); ++i) words.spellings[i] = ids[i] & ~Lexicon::respelled;
        }
        bool any_dropped = false;
        const Array<std::size_t> unknown = respell(ids, any_dropped);
        if (unknown.size()) learn(ids, unknown, any_dropped);
        if (any_dropped && !keep_dropped) drop(words);
        return words;
    }

    // Most words need no number for this, and finding their numbers would take most of the time.
    Hashes hashes(const std::vector<TextsView>& fields) {
        Array<u64> values;
        Ids others = tokeniser_.number(fields, &values);
        Array<u32>& ids = others.ids;
        bool any_dropped = false;
        if (const Array<std::size_t> unknown = respell(ids, any_dropped); unknown.size()) learn(ids, unknown, any_dropped);
        const auto held = lexicon_.hold();
        const TextsView terms = lexicon_.words();
        u64* value = values.data();
        for (std::size_t i = 0; i < ids.size(); ++i, ++value) {
            prefetch(terms.offsets, ids[std::min(i + 32, ids.size() - 1)]);
            if (const u32 soon = ids[std::min(i + 16, ids.size() - 1)]; soon != Lexicon::dropped) prefetch(terms.data, terms.offsets[soon]);
            value = std::find(value, values.end(), 0);
            if (ids[i] != Lexicon::dropped) *value = Key::of(terms[ids[i]]).wide_hash();
        }
        return {std::move(values), std::move(others.offsets)};
    }

    auto spans(TextsView texts) { return tokeniser_.spans(texts); }

private:
    // Puts in the terms that the lexicon knows. Gives the places of the other spellings.
    Array<std::size_t> respell(Array<u32>& ids, bool& any_dropped) const {
        const auto held = lexicon_.hold();
        Array<std::size_t> unknown;
        const std::size_t size = ids.size();
        for (std::size_t start = 0; start < size; start += 16) {
            const std::size_t end = std::min(start + 16, size);
            u32 flags = 0;
            for (std::size_t i = start; i < end; ++i) flags |= ids[i];
            for (std::size_t i = start; i < end && (flags & Lexicon::respelled); ++i) {
                lexicon_.expect_term(ids[std::min(i + 48, size - 1)] & ~Lexicon::respelled);
                if (!(ids[i] & Lexicon::respelled)) continue;
                const u32 spelling = ids[i] & ~Lexicon::respelled, term = lexicon_.term_of(spelling);
                if (term == Lexicon::unknown) unknown.push_back(i);
                any_dropped |= term == Lexicon::dropped;
                ids[i] = term == Lexicon::unknown ? spelling : term;
            }
        }
        return unknown;
    }

    // Threads that meet a new spelling at the same time all ask, and get the same answer.
    void learn(Array<u32>& ids, const Array<std::size_t>& places, bool& any_dropped) {
        Array<u32> asked;
        Texts spellings;
        asked_.resize(lexicon_.size());
        {
            const auto held = lexicon_.hold();
            for (const std::size_t place : places) {
                if (asked_[ids[place]]) continue;
                asked_[ids[place]] = true;
                asked.push_back(ids[place]);
                spellings.push(lexicon_.words()[ids[place]]);
            }
        }
        for (const u32 id : asked) asked_[id] = false;
        const Texts answers = spell_(spellings.view());
        if (answers.size() != asked.size()) throw std::invalid_argument("spell must give one term per spelling");
        Array<u32> terms(asked.size()), changed;
        Texts changes;
        for (u32 i = 0; i < asked.size(); ++i) {
            terms[i] = answers[i].empty() ? Lexicon::dropped : asked[i];
            any_dropped |= answers[i].empty();
            if (answers[i].empty() || answers[i] == spellings[i]) continue;
            changed.push_back(i);
            changes.push(answers[i]);
        }
        const Array<u32> changed_to = lexicon_.add(changes.view());
        for (std::size_t i = 0; i < changed.size(); ++i) terms[changed[i]] = changed_to[i] & ~Lexicon::respelled;
        const auto held = lexicon_.hold();
        for (std::size_t i = 0; i < asked.size(); ++i) lexicon_.define(asked[i], terms[i]);
        for (const std::size_t place : places) ids[place] = lexicon_.term_of(ids[place]);
    }

    static void drop(Words& words) {
        Array<u32>&terms = words.terms.ids, &spellings = words.spellings;
        std::size_t kept = 0, at = 0;
        for (i64& offset : words.terms.offsets) {
            for (; at < static_cast<std::size_t>(offset); ++at) {
                if (spellings.size()) spellings[kept] = spellings[at];
                const u32 term = terms[kept] = terms[at];
                kept += term != Lexicon::dropped;
            }
            offset = static_cast<i64>(kept);
        }
        terms.resize(kept);
        if (spellings.size()) spellings.resize(kept);
    }

    Lexicon& lexicon_;
    Tokeniser tokeniser_;
    Spell spell_;
    std::vector<bool> asked_;
};

}  // namespace termsift
