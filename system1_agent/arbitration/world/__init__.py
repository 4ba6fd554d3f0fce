"""What the robot knows: where it is, what each sensor says, and where the hazards are."""
