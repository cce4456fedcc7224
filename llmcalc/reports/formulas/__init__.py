"""Turns a calculation into a spreadsheet formula that gives the same value, or refuses."""
