"""Finds each chip's latencies in code that ptxas has scheduled."""
