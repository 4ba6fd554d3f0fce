cmake_minimum_required(VERSION 3.16)
project(system1_agent)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)

file(GLOB interfaces RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs)

# ament_python_install_package would clash with the generated interfaces of the same name.
ament_get_python_install_dir(python_dir)
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION ${python_dir}/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE)
install(DIRECTORY models DESTINATION ${python_dir}/${PROJECT_NAME})

# One script starts every node: it runs the one that it is named after.
foreach(node supervisor arbiter watchdog camera_judge depth_judge features_judge escalation planner
    ui voice)
  install(PROGRAMS scripts/node DESTINATION lib/${PROJECT_NAME} RENAME ${node})
endforeach()
install(PROGRAMS scripts/system1 DESTINATION lib/${PROJECT_NAME})
install(PROGRAMS scripts/system1 DESTINATION bin)
install(FILES resource/${PROJECT_NAME} DESTINATION share/ament_index/resource_index/packages)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

# The tests that need no simulator, model or recording. ./run test has the rest.
if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  foreach(tests arbitration settings promises/test_promises.py nodes/arbiter/test_node.py
      nodes/startup/test_launch.py)
    get_filename_component(name ${tests} NAME_WE)
    ament_add_pytest_test(${name} test/${tests} TIMEOUT 600)
  endforeach()
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
