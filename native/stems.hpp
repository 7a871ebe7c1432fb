// Runs a Snowball stemmer over many words. The functions are those of libstemmer.h, from the caller's own copy.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "support.hpp"

namespace termsift {

struct Snowball {
    void* (*create)(const char* language, const char* encoding);
    const char* (*stem)(void* stemmer, const char* word, int size);
    int (*length)(void* stemmer);
    void (*destroy)(void* stemmer);

    Texts stems(const std::string& language, TextsView words) const {
        const std::unique_ptr<void, void (*)(void*)> stemmer(create(language.c_str(), "UTF_8"), destroy);
        if (!stemmer) throw std::invalid_argument("no such stemmer");
        Texts result;
        for (std::size_t i = 0; i < words.size; ++i) {
            const char* const text = stem(stemmer.get(), words[i].data(), static_cast<int>(words[i].size()));
            if (!text) throw std::bad_alloc();
            result.push({text, static_cast<std::size_t>(length(stemmer.get()))});
        }
        return result;
    }
};

}  // namespace termsift
