"""Cases as rows of numbers, and the compiled rules by which events and time change them."""
