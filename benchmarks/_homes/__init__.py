"""Homes in Gazebo whose floors the camera's model has never seen, and drives through them."""
