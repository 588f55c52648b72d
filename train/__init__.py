"""Trains, scores and exports bushel's networks. docs/training.md is the manual."""
