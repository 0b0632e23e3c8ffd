# A project of its own, whose program carries a compiled shader and needs only the runtime:
#
#   cmake -S examples/embed -B /tmp/embed -DCMAKE_PREFIX_PATH=PREFIX -DCHIP=cpu
#   cmake --build /tmp/embed && /tmp/embed/scale cpu

cmake_minimum_required(VERSION 3.20)
project(Scale LANGUAGES C)

find_package(Coral 0.1 REQUIRED)
set(CHIP sm_90 CACHE STRING "What to compile the shader for")

add_executable(scale main.c)
coral_embed_shader(scale scale.comp CHIP ${CHIP} OPTIONS -DOFFSET=0.5)
target_link_libraries(scale PRIVATE Coral::libcoral-runtime)
