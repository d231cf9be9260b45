# Precompiled headers, which halve the time of a build with GCC. Each unit still includes what it uses: .ci/tidy.py
# checks a small change without them. GCC takes one only with the flags that it was made with, so there is a kind for each set.
set(KEYREEL_HEADERS_plain
  <algorithm> <cmath> <filesystem> <functional> <map> <memory> <optional> <set> <string> <vector>
  <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <absl/status/statusor.h> <absl/strings/str_cat.h>
  <absl/strings/str_format.h> <absl/strings/str_join.h> <absl/strings/str_split.h> <absl/time/time.h>
  <glm/gtc/quaternion.hpp> <google/protobuf/duration.pb.h> <google/protobuf/timestamp.pb.h>
  <keyreel/v1/clip.pb.h> <keyreel/v1/composition.pb.h> <keyreel/v1/mesh.pb.h> <keyreel/v1/settings.pb.h>
  <keyreel/v1/skeleton.pb.h>)
set(KEYREEL_HEADERS_exact ${KEYREEL_HEADERS_plain})
set(KEYREEL_HEADERS_grpc ${KEYREEL_HEADERS_plain})
set(KEYREEL_HEADERS_qt ${KEYREEL_HEADERS_plain} <QApplication> <QHeaderView> <QLabel> <QLineEdit> <QMenu> <QMouseEvent>
  <QPainter> <QSettings> <QTimer> <QToolBar> <QToolButton> <QTreeWidget>)
set(KEYREEL_HEADERS_test ${KEYREEL_HEADERS_plain} <gmock/gmock.h> <gtest/gtest.h>)

function(keyreel_precompile target kind)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  endif()
  get_target_property(libraries ${target} LINK_LIBRARIES)
  if(kind STREQUAL plain AND libraries MATCHES gRPC::grpc)
    set(kind grpc)
  endif()
  set(holder keyreel_headers_${kind})
  if(NOT TARGET ${holder})
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/empty.cc" CONTENT "")
    add_library(${holder} OBJECT "${PROJECT_BINARY_DIR}/empty.cc")
    target_link_libraries(${holder} PRIVATE keyreel_proto glm::glm absl::strings)
    target_precompile_headers(${holder} PRIVATE ${KEYREEL_HEADERS_${kind}})
    target_compile_options(${holder} PRIVATE -fPIC)
    if(kind STREQUAL exact)
      target_compile_options(${holder} PRIVATE ${KEYREEL_EXACT_FLOATS})
    elseif(kind STREQUAL grpc)
      target_link_libraries(${holder} PRIVATE gRPC::grpc++)
    elseif(kind STREQUAL qt)
      target_link_libraries(${holder} PRIVATE Qt6::Widgets)
      target_compile_definitions(${holder} PRIVATE QT_NO_KEYWORDS)
    elseif(kind STREQUAL test)
      target_link_libraries(${holder} PRIVATE GTest::gmock)
      target_compile_options(${holder} PRIVATE -O0)
    endif()
  endif()
  target_compile_options(${target} PRIVATE -fPIC)
  set_target_properties(${target} PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM ${holder})
endfunction()
