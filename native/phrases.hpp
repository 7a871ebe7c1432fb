// Turns the ids of words into those of phrases: n-grams, perhaps told apart by their field.
#pragma once

#include <string>

#include "dictionary.hpp"

namespace termsift {

// The terms of field f of document d are ids[offsets[d * fields + f] : offsets[d * fields + f + 1]].
struct TermIds {
    Array<u32> ids;
    Array<i64> offsets = Array<i64>(1, 0);
};

// A phrase is keyed by its field's number, if fields are told apart, and its words' ids.
// Its text is put together only when it is asked for.
class Phrases {
public:
    Phrases(std::size_t shortest, std::size_t longest, std::vector<std::string> prefixes)
        : shortest_(shortest), longest_(longest), prefixes_(std::move(prefixes)) {
        if (shortest == 0 || shortest > longest) throw std::invalid_argument("no such n-grams");
    }

    bool are_words() const { return longest_ == 1 && prefixes_.empty(); }
    std::size_t size() const { return dictionary_.size(); }
    std::size_t bytes() const { return dictionary_.bytes(); }
    void stop_numbering() { dictionary_.drop_index(); }
    void clear() { dictionary_ = Dictionary(); }

    TermIds number(TermIds words, std::size_t fields) {
        for (u32& id : words.ids) id |= tag;
        TermIds phrases;
        Array<u32> keyed(prefixes_.empty() ? 0 : step * (longest_ + 1));
        const auto look_up = [&] {
            phrases.ids.resize(phrases.ids.size() + queue_.size);
            dictionary_.intern_all(queue_, phrases.ids.end() - queue_.size);
        };
        for (std::size_t piece = 0; piece + 1 < words.offsets.size(); ++piece) {
            const u32* const end = words.ids.data() + words.offsets[piece + 1];
            for (const u32* first = words.ids.data() + words.offsets[piece]; first < end; ++first) {
                for (std::size_t n = shortest_; n <= std::min<std::size_t>(longest_, end - first); ++n) {
                    if (prefixes_.empty()) {
                        queue_.push(as_key(first, n));
                    } else {
                        u32* const key = keyed.data() + queue_.size * (longest_ + 1);
                        key[0] = static_cast<u32>(piece % fields) | tag;
                        std::copy_n(first, n, key + 1);
                        queue_.push(as_key(key, n + 1));
                    }
                    if (queue_.size == step) look_up();
                }
            }
            phrases.offsets.push_back(static_cast<i64>(phrases.ids.size() + queue_.size));
        }
        look_up();
        return phrases;
    }

    // The id of the phrase that has each word replaced.
    u32 respell(std::size_t id, const Array<u32>& replacement) {
        const std::string_view key = dictionary_.texts()[id];
        std::vector<u32> words(key.size() / 4);
        std::memcpy(words.data(), key.data(), key.size());
        for (std::size_t i = first_word(); i < words.size(); ++i) words[i] = replacement[words[i] & ~tag] | tag;
        return dictionary_.intern(as_key(words.data(), words.size()));
    }

    Texts texts(std::size_t first, const Texts& words, bool prefixed) const {
        const Texts& keys = dictionary_.texts();
        // The id at a byte of the keys. Ahead of the current key it may be a field's number, which does no harm.
        const auto id_at = [&](std::size_t at) { return load<u32>(keys.data.data() + std::min(at, keys.data.size() - 4)) & ~tag; };
        Texts result;
        for (std::size_t id = first; id < keys.size(); ++id) {
            auto at = static_cast<std::size_t>(keys.offsets[id]);
            if (prefixed && first_word()) result.data.append(prefixes_.at(id_at(at)).data(), prefixes_[id_at(at)].size());
            for (at += first_word() * 4; at < static_cast<std::size_t>(keys.offsets[id + 1]); at += 4) {
                prefetch(words.offsets.data(), id_at(at + 128));
                prefetch(words.data.data(), words.offsets[std::min<std::size_t>(id_at(at + 64), words.size())]);
                const std::string_view word = words[id_at(at)];
                result.data.append(word.data(), word.size());
                result.data.push_back(' ');
            }
            result.data.resize(result.data.size() - 1);
            result.close();
        }
        return result;
    }

private:
    static constexpr std::size_t step = 1024;
    static constexpr u32 tag = 0x80000000;  // a key cannot end in a zero byte

    static std::string_view as_key(const u32* ids, std::size_t count) { return {reinterpret_cast<const char*>(ids), count * 4}; }
    std::size_t first_word() const { return prefixes_.empty() ? 0 : 1; }

    std::size_t shortest_, longest_;
    std::vector<std::string> prefixes_;
    Dictionary dictionary_;
    KeyQueue queue_{step};
};

}  // namespace termsift
