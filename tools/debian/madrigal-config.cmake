# Defines the target madrigal::madrigal.

include(CMakeFindDependencyMacro)
find_dependency(absl)
find_dependency(fmt)
find_dependency(Threads)

if(NOT TARGET madrigal::madrigal)
  # Resolved first, since /lib may be a link into /usr.
  get_filename_component(_madrigal_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_madrigal_libraries "${_madrigal_here}/../.." ABSOLUTE)
  get_filename_component(_madrigal_prefix "${_madrigal_libraries}/../.." ABSOLUTE)
  add_library(madrigal::madrigal STATIC IMPORTED)
  set_target_properties(madrigal::madrigal PROPERTIES
    IMPORTED_LOCATION "${_madrigal_libraries}/libmadrigal.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_madrigal_prefix}/include"
    INTERFACE_COMPILE_FEATURES cxx_std_20
    INTERFACE_LINK_LIBRARIES
      "absl::statusor;absl::flat_hash_map;absl::hash;fmt::fmt;ibumad;ibverbs;Threads::Threads")
  unset(_madrigal_here)
  unset(_madrigal_libraries)
  unset(_madrigal_prefix)
endif()
