# Copies Eigen's headers from the pinned build requirement, unless an sdist already carries them.
set(EIGEN_DIR ${PROJECT_SOURCE_DIR}/cpp/third_party/eigen)
if(NOT EXISTS ${EIGEN_DIR}/Eigen/Core)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c
      "from importlib.metadata import distribution as d; print(d('cmeel-eigen').locate_file('cmeel.prefix/include/eigen3').as_posix())"
    OUTPUT_VARIABLE eigen_source OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "Eigen is missing: run `${Python_EXECUTABLE} -m pip install cmeel-eigen==3.4.1`")
  endif()
  file(COPY ${eigen_source}/Eigen DESTINATION ${EIGEN_DIR})
endif()
