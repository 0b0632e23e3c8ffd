"""Differential testing: run one shader in two ways and compare the bits."""
