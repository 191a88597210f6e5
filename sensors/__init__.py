"""Sensors that start runs when there is work. They are given the means to find it, and know no pipeline."""
