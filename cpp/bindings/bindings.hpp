// What every binding shares: arrays in and out, and running the core without the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <vector>

#include "data/table.hpp"
#include "runtime/workers.hpp"

namespace combitree::bindings {

namespace py = pybind11;
using namespace py::literals;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
std::vector<T> to_vector(const Array<T>& array) {
  return {array.data(), array.data() + array.size()};
}

template <class T>
Array<T> to_array(const std::vector<T>& values) {
  return Array<T>(static_cast<py::ssize_t>(values.size()), values.data());
}

// A Table, and the arrays that it points into.
struct HeldTable : Table {
  std::vector<py::object> owners;
  std::shared_ptr<SparseMatrix> matrix;
};

// A view along one axis of the array. Throws unless it holds integers, float32 or float64.
Numbers numbers_of(const py::array& array, py::ssize_t axis = 0);

// Returns work(workers), run with the GIL released. Ctrl-C cancels it, and `on_progress`, unless
// None, is called now and then with the steps done.
template <class Work>
auto without_gil(int threads, Work&& work, py::handle on_progress = Py_None) {
  py::gil_scoped_release release;
  Workers workers(threads, [&workers, on_progress] {
    py::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (!on_progress.is_none()) on_progress(workers.progress.load());
  });
  return work(workers);
}

void register_blend(py::module_& module);
void register_combination(py::module_& module);
void register_consensus(py::module_& module);
void register_runtime(py::module_& module);
void register_selection(py::module_& module);
void register_table(py::module_& module);
void register_tree(py::module_& module);

}  // namespace combitree::bindings
