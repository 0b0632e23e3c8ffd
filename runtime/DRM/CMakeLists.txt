# Only libdrm's headers are used: every call goes through the System seam.
find_path(CORAL_DRM_INCLUDE_DIR amdgpu_drm.h PATH_SUFFIXES libdrm drm REQUIRED
          DOC "The kernel's DRM headers, from libdrm-dev")
coral_add_library(CoralRuntimeDRM LAYER Std SOURCES RenderNode.cpp LINK CoralRuntimeCore)
target_include_directories(CoralRuntimeDRM SYSTEM PUBLIC ${CORAL_DRM_INCLUDE_DIR})
