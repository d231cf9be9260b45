# The find_package(Keyreel) package, and the .deb.
include(CMakePackageConfigHelpers)

set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/Keyreel")
install(EXPORT KeyreelTargets NAMESPACE Keyreel:: DESTINATION "${package_directory}")
configure_package_config_file(cmake/KeyreelConfig.cmake.in KeyreelConfig.cmake
  INSTALL_DESTINATION "${package_directory}" NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(KeyreelConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/KeyreelConfig.cmake" "${PROJECT_BINARY_DIR}/KeyreelConfigVersion.cmake"
              cmake/Utf8proc.cmake
        DESTINATION "${package_directory}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME keyreel)
  set(CPACK_PACKAGE_VENDOR Keyreel)
  set(CPACK_PACKAGE_CONTACT "Keyreel maintainers")
  # The editor is a package of its own, so that a server needs no Qt.
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_NAME keyreel)
  set(CPACK_DEBIAN_EDITOR_DESCRIPTION "The desktop program that browses, plays, edits and publishes it.")
  set(CPACK_DEBIAN_EDITOR_PACKAGE_DEPENDS "keyreel (= ${PROJECT_VERSION}), fonts-dejavu-core, libgl1-mesa-dri, qt6-qpa-plugins")
  string(CONCAT CPACK_DEBIAN_UNSPECIFIED_DESCRIPTION
    "A server that keeps every version of every animation under a lasting ID,\n"
    "with its command line and its C++ SDK.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  # What the programs load is worked out from them. The list is what KeyreelConfig.cmake looks for: gRPC's own CMake
  # package fails without its compiler plugins and pkg-config.
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  string(JOIN ", " CPACK_DEBIAN_UNSPECIFIED_PACKAGE_DEPENDS
    libabsl-dev libglm-dev libgrpc++-dev libgrpc-dev libhwy-dev libprotobuf-dev libssl-dev libutf8proc-dev libzstd-dev
    pkg-config protobuf-compiler-grpc)
  set(CPACK_DEBIAN_UNSPECIFIED_PACKAGE_SUGGESTS "cmake, g++")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
