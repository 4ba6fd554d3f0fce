"""Fits the camera's model to a place, from the floors that the robot has crossed there.

`dataset` holds those, and `rehearsal` and `low_things` add the hazards that a drive seldom meets.
`fine_tuning` fits a `correction` to all, puts it into the model's `graph`, and tests it in `trial`.
"""
