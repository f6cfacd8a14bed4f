<?xml version="1.0"?>
<package format="3">
  <name>cow_nav</name>
  <version>0.1.0</version>
  <description>Sends a mobile robot to find an object described in words.</description>
  <maintainer email="maintainers@cow-nav.example">cow_nav maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- The Python libraries come from pip (see requirements/): rosdep's are too old or absent. -->
  <exec_depend>action_msgs</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-venv</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
