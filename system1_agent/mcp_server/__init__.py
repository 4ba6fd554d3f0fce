"""Offers the robot to a language-model agent over the Model Context Protocol."""
