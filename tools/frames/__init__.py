"""Pictures of random rooms in Gazebo, with every pixel labelled, for training the camera model.

The rooms share no texture or object with the test track, so that the track measures something.
"""
