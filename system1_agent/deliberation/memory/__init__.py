"""What the robot keeps between runs: habits and the operator's notes."""
