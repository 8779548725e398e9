"""One thin module for each protocol that the server speaks."""
