"""The live page. It reaches the robot only through its public topics, services and actions."""
