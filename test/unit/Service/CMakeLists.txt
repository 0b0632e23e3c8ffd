set(service ${PROJECT_SOURCE_DIR}/lib/Service)
coral_add_unittest(ServiceTests LAYER Std SOURCES SandboxTest.cpp ${service}/Sandbox.cpp)
target_include_directories(ServiceTests PRIVATE ${service})
