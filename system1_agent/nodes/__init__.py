"""Thin rclpy shells that convert messages and decide nothing, and what starts them."""
