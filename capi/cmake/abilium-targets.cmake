# The imported targets, which are the same for add_subdirectory and for find_package.

if(MSVC)
  set(ABILIUM_STATIC_FILE abilium_capi.lib)
  set(ABILIUM_SHARED_FILE abilium_capi.dll)
  set(ABILIUM_IMPORT_FILE abilium_capi.dll.lib)
elseif(WIN32)
  set(ABILIUM_STATIC_FILE libabilium_capi.a)
  set(ABILIUM_SHARED_FILE abilium_capi.dll)
  set(ABILIUM_IMPORT_FILE libabilium_capi.dll.a)
else()
  set(ABILIUM_STATIC_FILE libabilium_capi.a)
  set(ABILIUM_SHARED_FILE libabilium_capi${CMAKE_SHARED_LIBRARY_SUFFIX})
endif()

# Any further argument, such as GLOBAL, goes to add_library.
function(abilium_import_targets include_dir library_dir shared_dir)
  # What Rust's standard library needs of the system.
  if(WIN32)
    set(system_libraries advapi32 bcrypt dbghelp ntdll userenv ws2_32)
  elseif(APPLE OR ANDROID)
    set(system_libraries ${CMAKE_DL_LIBS} m)
  else()
    set(system_libraries pthread ${CMAKE_DL_LIBS} m)
  endif()

  add_library(abilium::static STATIC IMPORTED ${ARGN})
  set_target_properties(abilium::static PROPERTIES
    IMPORTED_LOCATION "${library_dir}/${ABILIUM_STATIC_FILE}"
    INTERFACE_INCLUDE_DIRECTORIES "${include_dir}"
    INTERFACE_LINK_LIBRARIES "${system_libraries}")

  add_library(abilium::shared SHARED IMPORTED ${ARGN})
  set_target_properties(abilium::shared PROPERTIES
    IMPORTED_LOCATION "${shared_dir}/${ABILIUM_SHARED_FILE}"
    INTERFACE_INCLUDE_DIRECTORIES "${include_dir}")
  if(WIN32)
    set_property(TARGET abilium::shared PROPERTY IMPORTED_IMPLIB "${library_dir}/${ABILIUM_IMPORT_FILE}")
  endif()

  if(BUILD_SHARED_LIBS)
    add_library(abilium::abilium ALIAS abilium::shared)
  else()
    add_library(abilium::abilium ALIAS abilium::static)
  endif()
endfunction()
