"""Instruction parsing."""
