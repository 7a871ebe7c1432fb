// The kernels hold inner loops and no policy. Nearly all run without the interpreter lock.
#include "bind_classifiers.hpp"
#include "bind_counts.hpp"
#include "bind_graphs.hpp"
#include "bind_reading.hpp"
#include "bind_sweeps.hpp"
#include "bind_terms.hpp"

PYBIND11_MODULE(_kernel, module) {
    termsift::bind_reading(module);
    termsift::bind_terms(module);
    termsift::bind_counts(module);
    termsift::bind_graphs(module);
    termsift::bind_sweeps(module);
    termsift::bind_classifiers(module);
}
