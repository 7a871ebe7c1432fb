// Loops that work on several problems side by side, with a lane of a register for each.
#pragma once

#include "support.hpp"

namespace termsift {

// Sixteen floats, which are a cache line. Left to itself, the compiler vectorises the wrong loops.
struct alignas(16) Floats {
#ifdef __GNUC__
    using Part = float __attribute__((vector_size(16)));
#else
    using Part = float;
#endif
    static constexpr std::size_t width = 16, count = width * sizeof(float) / sizeof(Part);
    Part parts[count];

    Floats(float value = 0) {
        for (Part& part : parts) part = value - Part{};
    }

    template <class Change>
    Floats with(const Floats& other, Change change) const {
        Floats result;
        for (std::size_t i = 0; i < count; ++i) change(result.parts[i] = parts[i], other.parts[i]);
        return result;
    }

    friend Floats operator+(const Floats& x, const Floats& y) { return x.with(y, [](Part& a, const Part& b) { a += b; }); }
    friend Floats operator-(const Floats& x, const Floats& y) { return x.with(y, [](Part& a, const Part& b) { a -= b; }); }
    friend Floats operator*(const Floats& x, const Floats& y) { return x.with(y, [](Part& a, const Part& b) { a *= b; }); }
    friend Floats operator/(const Floats& x, const Floats& y) { return x.with(y, [](Part& a, const Part& b) { a /= b; }); }
    friend Floats larger(const Floats& x, const Floats& y) { return x.with(y, [](Part& a, const Part& b) { a = a > b ? a : b; }); }
};

#if defined(__x86_64__) && defined(__GNUC__)
template <class Function>
__attribute__((target("avx2"), flatten)) auto with_avx2(Function function) {
    return function();
}
#endif

// Wider registers serve many lanes faster. Nothing is fused or reordered, so every digit is the same.
template <class Function>
auto in_wide_registers(Function function) {
#if defined(__x86_64__) && defined(__GNUC__)
    if (__builtin_cpu_supports("avx2")) return with_avx2(function);
#endif
    return function();
}

}  // namespace termsift
