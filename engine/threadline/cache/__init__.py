"""What is kept between runs, and clearing it."""
