cmake_minimum_required(VERSION 3.16)
project(edges C)
set(SRC ${CMAKE_CURRENT_SOURCE_DIR}/a.c)
include(cmake/wrappers.cmake)

# Run on every configure, so that the trace holds a scratch project.
try_compile(works ${CMAKE_BINARY_DIR}/probe ${SRC} LINK_LIBRARIES m)

add_library(base SHARED a.c)
add_library(ns::base ALIAS base)
add_library(archive STATIC a.c)
add_library(objects OBJECT a.c)
add_library(headers INTERFACE)
set(BUILD_SHARED_LIBS ON)
add_library(untyped a.c)
add_library(early SHARED IMPORTED)
set_target_properties(early PROPERTIES
  IMPORTED_CONFIGURATIONS RELEASE IMPORTED_LOCATION_RELEASE /vendor/libearly.so
  INTERFACE_LINK_LIBRARIES "m;dl")

target_link_libraries(archive PRIVATE ns::base m PUBLIC headers)
target_link_libraries(objects PRIVATE base)
TARGET_LINK_LIBRARIES(headers INTERFACE $<LINK_ONLY:base>)
target_link_libraries(untyped base debug dbg optimized opt general any)

add_library(legacy SHARED a.c)
target_link_libraries(legacy LINK_PRIVATE base LINK_PUBLIC headers)
target_link_libraries(legacy PRIVATE ${nothing} m)

add_executable(raw a.c)
target_link_libraries(raw PRIVATE "z;-lrt" /vendor/libp.a -Wl,--as-needed objects)

add_library(expr SHARED a.c)
target_link_libraries(expr PUBLIC $<$<CONFIG:Debug>:dbg> "$<$<PLATFORM_ID:Linux>:base;m>"
  $<BUILD_INTERFACE:headers> $<INSTALL_INTERFACE:gone> $<IF:$<BOOL:OFF>,no,yes>
  $<TARGET_NAME_IF_EXISTS:absent> $<TARGET_FILE:early>)

add_library(direct STATIC a.c)
target_link_libraries(direct PUBLIC base PRIVATE m)
set_property(TARGET direct PROPERTY INTERFACE_LINK_LIBRARIES dl)
set_property(TARGET direct APPEND PROPERTY LINK_LIBRARIES headers)
add_library(reset STATIC a.c)
target_link_libraries(reset PRIVATE base)
set(pairs OUTPUT_NAME other)
set(more LINK_LIBRARIES rt)
set_target_properties(reset PROPERTIES ${pairs} ${more})

add_subdirectory(left)
add_subdirectory(empty)
add_from_function(right)
add_library(late INTERFACE IMPORTED)

make_library(wrapped PUBLIC everywhere)
