"""Gazebo worlds, the bridge to ROS, the test track and the demo."""
