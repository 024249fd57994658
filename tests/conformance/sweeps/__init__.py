"""What opinfo.py and random_programs.py make their models from."""
