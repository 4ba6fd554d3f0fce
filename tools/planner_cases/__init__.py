"""Makes the cases of `system1 eval planner`, by trying every answer in Gazebo."""
