// Cuts text into tokens, and numbers their spellings. ASCII letters are lower-cased on the way.
#pragma once

#include "dictionary.hpp"
#include "edges.hpp"
#include "lexicon.hpp"
#include "splitter.hpp"

namespace termsift {

class Tokeniser {
public:
    Tokeniser(Lexicon& lexicon, Splitter splitter, EdgeFinder find_edges)
        : lexicon_(lexicon), splitter_(std::move(splitter)), find_edges_(find_edges) {
        for (u32 byte = 1; byte < 128; ++byte) {
            const Splitter::Kind kind = splitter_.kind_of(byte);
            if (kind != Splitter::separator) word_bytes_.add(byte);
            if (kind != Splitter::separator && kind != Splitter::spaced) signs_.push_back(byte * every_byte);
        }
    }

    // The lexicon's ids. With `hashes`, a token that is its own term gets a hash there and no id, and any other
    // gets a 0 there. The offsets count all tokens.
    Ids number(const std::vector<TextsView>& fields, Array<u64>* hashes = nullptr) {
        auto held = lexicon_.hold();
        result_ = {};
        hashes_ = hashes;
        // The last call may have ended in an exception, such as Ctrl-C in a callback.
        queue_.size = 0;
        queue_.hashed.clear();
        new_tokens_.clear();
        hashes ? hashes->reserve(expected_) : result_.ids.reserve(expected_);
        for (std::size_t document = 0; document < fields[0].size; ++document) {
            for (const TextsView& field : fields) {
                signs_.empty() ? scan<false>(field[document], held) : scan<true>(field[document], held);
                result_.offsets.push_back(static_cast<i64>((hashes ? hashes->size() : result_.ids.size()) + queue_.size));
            }
        }
        look_up();
        held.unlock();
        add_new_words();
        expected_ = static_cast<std::size_t>(result_.offsets.back()) * 9 / 8;
        return std::move(result_);
    }

    // The first byte of each token in `texts.data`, and the byte after it. The offsets count each text's tokens.
    std::pair<Array<i64>, Array<i64>> spans(TextsView texts) {
        Array<i64> spans, offsets(1, 0);
        Array<u8> padded;
        Array<u32> edges;
        for (std::size_t i = 0; i < texts.size; ++i) {
            const u32 size = scanned_size(texts[i]);
            padded.clear();
            padded.append(texts[i].data(), texts[i].size());
            padded.resize(texts[i].size() + padding, 0);
            edges.resize(size + 1 + 64);
            u64 inside = 0;
            const u32* const end = find_edges_(word_bytes_, padded.data(), 0, size, inside, edges.data());
            // A token starts at a byte of its own, so this is room for all.
            const std::size_t before = spans.size();
            spans.resize(before + 2 * texts[i].size());
            i64* out = spans.data() + before;
            const u8* const text = padded.data();
            const auto emit = [&, first = texts.offsets[i]](const u8* start, const u8* stop) {
                *out++ = first + (start - text);
                *out++ = first + (stop - text);
            };
            const bool are_runs_words = signs_.empty() && is_ascii(texts[i]);
            for (const u32* edge = edges.data(); edge < end; edge += 2) {
                const u8 *const start = text + edge[0], *const stop = text + edge[1];
                const std::size_t length = edge[1] - edge[0];
                if (length <= Key::inline_size && (are_runs_words || is_plain<true>(head_of(start, length), tail_of(start, length)))) {
                    emit(start, stop);
                } else {
                    splitter_.split(start, stop, emit);
                }
            }
            spans.resize(static_cast<std::size_t>(out - spans.data()));
            offsets.push_back(static_cast<i64>(spans.size() / 2));
        }
        return {std::move(spans), std::move(offsets)};
    }

private:
    static constexpr u32 window = 2048;       // bytes whose edges are found at once
    static constexpr std::size_t enough_keys = 1024;  // keys gathered before they are looked up
    static constexpr std::size_t enough_new_tokens = 4096;  // before their words go to the lexicon
    static constexpr std::size_t padding = 128;
    static constexpr u64 every_byte = 0x0101010101010101, high_bits = every_byte << 7;

    // Loading from `masks + 16 - n` gives n set bytes and then zeros.
    static constexpr u8 masks[32] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};

    static u64 head_of(const u8* token, std::size_t size) { return load<u64>(token) & load<u64>(masks + 16 - size); }
    static u32 tail_of(const u8* token, std::size_t size) { return load<u32>(token + 8) & load<u32>(masks + 24 - size); }

    // In whole blocks, and with a separator at the end.
    static u32 scanned_size(std::string_view field) {
        if (field.size() >= 0x7FFFFFFF) throw std::length_error("a text of more than 2 GB");
        return static_cast<u32>(field.size() / 64 * 64 + 64);
    }

    // Whether 16 bytes are nothing but ASCII characters of words.
    template <bool with_signs>
    bool is_plain(u64 first, u64 second) const {
        u64 odd = first | second;
        if constexpr (with_signs) {
            for (const u64 sign : signs_) odd |= ((first ^ sign) - every_byte) | ((second ^ sign) - every_byte);
        }
        return (odd & high_bits) == 0;
    }

    template <bool with_signs>
    void scan(std::string_view field, std::shared_lock<std::shared_mutex>& held) {
        if (field.empty()) return;
        const u32 size = scanned_size(field);
        u8* const text = copy(field);
        u32* edges = edges_.data();
        u64 inside = 0;
        for (u32 at = 0; at < size; at += window) {
            const u32* const end = find_edges_(word_bytes_, text, at, std::min(at + window, size), inside, edges);
            const u32* const rest = queue_runs<with_signs>(text, edges_.data(), end);
            edges = edges_.data();
            if (rest < end) *edges++ = *rest;
            if (queue_.size >= enough_keys) look_up();
            if (new_tokens_.size() >= enough_new_tokens) {
                held.unlock();
                add_new_words();
                held = lexicon_.hold();
            }
        }
    }

    // Queued keys point into the copy, so it is reused only after they are looked up.
    u8* copy(std::string_view field) {
        if (copied_ + field.size() + padding > copies_.size()) {
            look_up();
            copied_ = 0;
            copies_.resize(std::max(copies_.size(), field.size() + padding));
        }
        u8* const text = copies_.data() + copied_;
        std::memcpy(text, field.data(), field.size());
        std::memset(text + field.size(), 0, padding);
        copied_ += field.size();
        return text;
    }

    template <bool with_signs>
    const u32* queue_runs(const u8* text, const u32* edge, const u32* end) {
        for (; (edge = queue_short_words<with_signs>(text, edge, end)) + 1 < end; edge += 2) {
            const u8* const run = text + edge[0];
            const std::size_t size = edge[1] - edge[0];
            if (size > 8 && size <= 16 && is_plain<with_signs>(load<u64>(run), load<u64>(run + size - 8))) {
                queue_token(run, run + size);
            } else {
                splitter_.split(run, run + size, [this](const u8* start, const u8* stop) { queue_token(start, stop); });
            }
        }
        return edge;
    }

    // Up to the first run that is anything else. Apart from its caller, the loop keeps all that it needs in registers.
    template <bool with_signs>
    TERMSIFT_NOINLINE const u32* queue_short_words(const u8* text, const u32* edge, const u32* end) {
        const Lexicon::Index index = lexicon_.index();
        Key* key = queue_.keys.data() + queue_.size;
        for (--end; edge < end; edge += 2) {
            const std::size_t size = edge[1] - edge[0];
            if (size > Key::inline_size) break;
            const u64 head = head_of(text + edge[0], size);
            const u32 tail = tail_of(text + edge[0], size);
            if (!is_plain<with_signs>(head, tail)) break;
            prefetch_far(index.slot(*key++ = Key::of(head, tail)));
        }
        queue_.size = static_cast<std::size_t>(key - queue_.keys.data());
        return edge;
    }

    void queue_token(const u8* start, const u8* stop) {
        if (queue_.size >= enough_keys) look_up();
        const auto size = static_cast<std::size_t>(stop - start);
        if (size <= Key::inline_size) {
            queue_.keys[queue_.size++] = Key::of(head_of(start, size), tail_of(start, size));
        } else {
            queue_.push({reinterpret_cast<const char*>(start), size});
        }
        prefetch_far(lexicon_.index().slot(queue_.keys[queue_.size - 1]));
    }

    // Leaves in the queue only what the lexicon must know.
    void hash_plain_keys() {
        const std::size_t size = std::exchange(queue_.size, 0);
        hashes_->resize(hashes_->size() + size);
        u64* const hashes = hashes_->end() - size;
        const bool is_own_term = !lexicon_.respells_ascii();
        queue_.hashed.clear();
        for (std::size_t i = 0; i < size; ++i) {
            const Key key = queue_.keys[i];
            hashes[i] = key.wide_hash();
            if (is_own_term && ((key.head | key.tail) & high_bits) == 0) continue;
            if (is_own_term && key.tail == Key::hashed && is_ascii(queue_.texts[i])) continue;
            hashes[i] = 0;
            if (key.tail == Key::hashed) queue_.hashed.push_back(static_cast<u32>(queue_.size));
            queue_.texts[queue_.size] = queue_.texts[i];
            queue_.keys[queue_.size++] = key;
        }
    }

    void look_up() {
        if (hashes_) hash_plain_keys();
        const std::size_t first = result_.ids.size();
        result_.ids.resize(first + queue_.size);
        lexicon_.find_all(queue_, result_.ids.data() + first, [&](std::size_t i) {
            result_.ids[first + i] = new_words_.intern(queue_.keys[i], queue_.texts[i]);
            new_tokens_.push_back(first + i);
        });
    }

    void add_new_words() {
        const Array<u32> ids = lexicon_.add(new_words_.texts().view());
        for (const std::size_t place : new_tokens_) result_.ids[place] = ids[result_.ids[place]];
        new_words_.clear();
        new_tokens_.clear();
    }

    Lexicon& lexicon_;
    Splitter splitter_;
    EdgeFinder find_edges_;
    WordBytes word_bytes_;
    std::vector<u64> signs_;  // ASCII characters that are in a token only at times, each eight times over

    Array<u8> copies_ = Array<u8>(16384);
    std::size_t copied_ = 0;
    std::vector<u32> edges_ = std::vector<u32>(window + 1 + 64);
    KeyQueue queue_{enough_keys + window};
    Ids result_;
    Array<u64>* hashes_ = nullptr;
    // Tokens that the lexicon lacks have the ids of `new_words_` for now.
    Dictionary new_words_;
    Array<std::size_t> new_tokens_;
    std::size_t expected_ = 0;
};

}  // namespace termsift
