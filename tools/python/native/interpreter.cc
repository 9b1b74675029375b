#include "madrigal/tools/python/native/interpreter.h"

#include "madrigal/mad/mad_service.h"

namespace madrigal::python {
namespace {

// Never freed, since they may be needed until the interpreter has gone.
struct ErrorClasses {
  py::handle any;
  py::handle no_response;
  py::handle not_found;
  py::handle invalid_argument;
  py::handle response;
} error_classes;

py::handle AddErrorClass(py::module_& module, const std::string& name, const char* description,
                         const py::tuple& bases) {
  const py::handle type =
      PyErr_NewExceptionWithDoc(("madrigal." + name).c_str(), description, bases.ptr(), nullptr);
  if (!type) throw py::error_already_set();
  module.attr(name.c_str()) = type;
  return type;
}

py::handle ErrorClassOf(const absl::Status& status) {
  if (absl::IsNotFound(status)) return error_classes.not_found;
  if (ResponseStatus(status)) return error_classes.response;
  if (absl::IsDeadlineExceeded(status)) return error_classes.no_response;
  return absl::IsInvalidArgument(status) ? error_classes.invalid_argument : error_classes.any;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the type.
void TranslateFailure(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const Failure& failure) {
    PyErr_SetObject(ErrorClassOf(failure.status).ptr(), ErrorOf(failure.status).ptr());
  }
}

}  // namespace

WithoutGil::~WithoutGil() {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // An interpreter that is ending unwinds its daemon threads here. That would drop Python objects
    // without the GIL, so the thread waits for the end of the process instead.
    while (true) pause();
  }
}

void Refuse(const std::string& message) { throw Failure{absl::InvalidArgumentError(message)}; }

py::object ErrorOf(const absl::Status& status) {
  if (status.ok()) return py::none();
  py::object error = ErrorClassOf(status)(Text(std::string(status.message())));
  if (const std::optional<MadStatus> code = ResponseStatus(status))
    error.attr("status") = Raw(*code);
  return error;
}

py::str Text(std::string_view bytes) {
  PyObject* const text =
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "backslashreplace");
  if (text == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(text);
}

py::list Texts(const std::vector<std::string>& texts) { return ListOf(texts, Text); }

py::bytes Bytes(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

ByteView ViewOf(std::string_view bytes) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
}

Duration DurationOf(double seconds) {
  if (!(seconds >= 0 && seconds <= 1e9))
    Refuse(fmt::format("a time must be from 0 to 1e9 seconds, not {}", seconds));
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

void BindErrors(py::module_& module) {
  const py::handle any = AddErrorClass(module, "Error", "Any failure that the library reports.",
                                       py::make_tuple(py::handle(PyExc_Exception)));
  any.attr("status") = py::none();
  const auto also = [&](py::handle builtin) { return py::make_tuple(any, builtin); };
  error_classes = {
      any,
      AddErrorClass(module, "NoResponseError", "No try was answered.", also(PyExc_TimeoutError)),
      AddErrorClass(module, "NotFoundError", "There is no such node, record, attribute or file.",
                    also(PyExc_LookupError)),
      AddErrorClass(module, "InvalidArgumentError", "An argument or a file makes no sense.",
                    also(PyExc_ValueError)),
      AddErrorClass(module, "ResponseError", "The response has an error status.",
                    py::make_tuple(any))};
  py::register_local_exception_translator(TranslateFailure);
}

}  // namespace madrigal::python
