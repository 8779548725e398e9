"""Which context a passage gets. Every method makes a Plan."""
