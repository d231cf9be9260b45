# The find_package(Keyreel) package, and the Debian packages.
include(CMakePackageConfigHelpers)

set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/Keyreel")
install(EXPORT KeyreelTargets NAMESPACE Keyreel:: DESTINATION "${package_directory}")
configure_package_config_file(cmake/KeyreelConfig.cmake.in KeyreelConfig.cmake
  INSTALL_DESTINATION "${package_directory}" NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(KeyreelConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/KeyreelConfig.cmake" "${PROJECT_BINARY_DIR}/KeyreelConfigVersion.cmake"
              cmake/Utf8proc.cmake
        DESTINATION "${package_directory}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME keyreel)
  set(CPACK_PACKAGE_VENDOR Keyreel)
  set(CPACK_PACKAGE_CONTACT "Keyreel maintainers")
  set(CPACK_DEB_COMPONENT_INSTALL ON)
  set(CPACK_DEBIAN_TOOLS_PACKAGE_NAME keyreel)
  set(CPACK_DEBIAN_TOOLS_DESCRIPTION "The command line, the converter and the plugins.")
  set(CPACK_DEBIAN_SDK_PACKAGE_NAME libkeyreel-dev)
  set(CPACK_DEBIAN_SDK_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_SDK_DESCRIPTION "The C++ SDK and the protos.")
  set(CPACK_DEBIAN_SERVER_DESCRIPTION "The server, which keeps every version of every animation under a lasting ID.")
  set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS "keyreel (= ${PROJECT_VERSION}), adduser, ca-certificates, init-system-helpers")
  set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA postinst postrm prerm)
  list(TRANSFORM CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_EXTRA PREPEND "${PROJECT_SOURCE_DIR}/deploy/debian/")
  set(CPACK_DEBIAN_SERVER_PACKAGE_CONTROL_STRICT_PERMISSION ON)
  # It has the package's paths and user, so only the package gets it.
  install(FILES deploy/debian/keyreel-server.service DESTINATION lib/systemd/system COMPONENT server EXCLUDE_FROM_ALL)
  set(CPACK_DEBIAN_EDITOR_DESCRIPTION "The desktop program that browses, plays, edits and publishes it.")
  set(CPACK_DEBIAN_EDITOR_PACKAGE_DEPENDS "keyreel (= ${PROJECT_VERSION}), fonts-dejavu-core, libgl1-mesa-dri, qt6-qpa-plugins")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  # What the programs load is worked out from them. The list is what KeyreelConfig.cmake looks for: gRPC's own CMake
  # package fails without its compiler plugins and pkg-config.
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  string(JOIN ", " CPACK_DEBIAN_SDK_PACKAGE_DEPENDS
    libabsl-dev libglm-dev libgrpc++-dev libgrpc-dev libhwy-dev libprotobuf-dev libssl-dev libutf8proc-dev libzstd-dev
    pkg-config protobuf-compiler-grpc)
  set(CPACK_DEBIAN_SDK_PACKAGE_SUGGESTS "cmake, g++")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
