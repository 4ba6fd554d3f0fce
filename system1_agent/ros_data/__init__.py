"""ROS messages as readings and mounts. The nodes and the bag reader share this."""
