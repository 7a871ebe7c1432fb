// Passes arrays between the kernels and NumPy.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <optional>

#include "support.hpp"

namespace termsift {

namespace py = pybind11;

template <class T>
using Numpy = py::array_t<T, py::array::c_style>;
using NumpyTexts = std::pair<Numpy<u8>, Numpy<i64>>;
using NumpyIds = std::pair<Numpy<u32>, Numpy<i64>>;

inline void require(bool condition, const char* message) {
    if (!condition) throw std::invalid_argument(message);
}

template <class Function>
auto unlocked(Function function) {
    py::gil_scoped_release released;
    return function();
}

// Hands an array to NumPy without copying it.
template <class Scalar, class T>
py::array to_numpy(Array<T>&& array) {
    auto* const owned = new Array<T>(std::move(array));
    const py::capsule owner(owned, [](void* memory) { delete static_cast<Array<T>*>(memory); });
    const auto size = static_cast<py::ssize_t>(owned->size() * sizeof(T) / sizeof(Scalar));
    return Numpy<Scalar>(size, reinterpret_cast<const Scalar*>(owned->data()), owner);
}

inline py::tuple to_python(Texts&& texts) {
    return py::make_tuple(to_numpy<u8>(std::move(texts.data)), to_numpy<i64>(std::move(texts.offsets)));
}

inline py::tuple to_python(Ids&& ids) {
    return py::make_tuple(to_numpy<u32>(std::move(ids.ids)), to_numpy<i64>(std::move(ids.offsets)));
}

// The number of ranges that `offsets` cuts from an array of `size` items.
inline std::size_t ranges(const Numpy<i64>& offsets, py::ssize_t size) {
    const i64 *first = offsets.data(), *last = first + offsets.size();
    require(first != last && *first >= 0 && last[-1] <= size && std::is_sorted(first, last), "offsets out of range");
    return static_cast<std::size_t>(offsets.size() - 1);
}

inline TextsView view(const NumpyTexts& texts) {
    return {texts.first.data(), texts.second.data(), ranges(texts.second, texts.first.size())};
}

inline IdsView view(const NumpyIds& ids) { return {ids.first.data(), ids.second.data(), ranges(ids.second, ids.first.size())}; }

template <class T>
std::size_t size_of(const Numpy<T>& array) { return static_cast<std::size_t>(array.size()); }

// It needs no interpreter lock.
inline void require_below(IdsView pieces, std::size_t count) {
    const u32 last = static_cast<u32>(count) - 1;
    u32 signs = 0;  // ids are below 2^31, so one past the last leaves the top bit set
    for (i64 i = pieces.offsets[0]; i < pieces.offsets[pieces.size]; ++i) signs |= pieces.ids[i] | (last - pieces.ids[i]);
    require(signs >> 31 == 0, "an id of another numbering");
}

// Makes a function from texts to texts one that Python can call.
template <class Function>
py::tuple map_texts(const NumpyTexts& texts, Function function) {
    const TextsView strings = view(texts);
    return to_python(unlocked([&] { return function(strings); }));
}

}  // namespace termsift
